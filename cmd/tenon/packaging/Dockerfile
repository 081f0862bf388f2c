# From the top of the source tree: docker build -f cmd/tenon/packaging/Dockerfile -t tenon .

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/tenon ./cmd/tenon \
    && mkdir /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/tenon /usr/local/bin/tenon
# A new volume takes this folder's owner.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
EXPOSE 6379

# A published port needs every address. Protected mode stays on, so clients from
# outside the container are refused until there is a password. With no shell in
# between, the server gets Docker's SIGTERM, and saves.
ENTRYPOINT ["/usr/local/bin/tenon", "serve", "--bind", "* -::*"]
