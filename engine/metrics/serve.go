// Package metrics serves an engine's figures to Prometheus.
package metrics

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/net/netutil"

	"github.com/tenon-server/tenon/engine"
)

// Scrapers are few, and must not use up the descriptors that are left over from
// maxclients. So that none keeps its place, a connection serves one request, in good time.
const (
	maxConnections = 8
	readTimeout    = 3 * time.Second
	writeTimeout   = 30 * time.Second
	maxHeaderBytes = 16 << 10
)

// Server is the HTTP endpoint.
type Server struct {
	http    http.Server
	stopped chan struct{}
}

// Serve answers GET /metrics at addr, until Close.
func Serve(e *engine.Engine, addr string) (*Server, error) {
	socket, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("metrics-addr: %w", err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{e}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	log := slog.NewLogLogger(e.Logger.Handler(), slog.LevelWarn)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorLog: log}))

	s := &Server{stopped: make(chan struct{}), http: http.Server{
		Handler: mux, ErrorLog: log, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, MaxHeaderBytes: maxHeaderBytes,
	}}
	s.http.SetKeepAlivesEnabled(false)
	go func() {
		defer close(s.stopped)
		if err := s.http.Serve(netutil.LimitListener(socket, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			e.Logger.Error("stopped serving metrics", "cause", err)
		}
	}()
	e.Logger.Info("serving metrics", "url", "http://"+socket.Addr().String()+"/metrics")
	return s, nil
}

// Close ends the endpoint and its connections.
func (s *Server) Close() error {
	err := s.http.Close()
	<-s.stopped
	return err
}
