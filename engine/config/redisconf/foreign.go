package redisconf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine/config"
)

// This file is what is known of the settings that Tenon lacks, or spells differently.

var valkeyNames = map[string]string{
	"commandlog-execution-slower-than":  "slowlog-log-slower-than",
	"commandlog-slow-execution-max-len": "slowlog-max-len",
}

var takeSeveral = []string{"bind", "save", "client-output-buffer-limit", "replicaof"}

// needlessNames tune Redis's internals, or a feature whose own switch gets the note. A
// name that ends in a minus sign is a prefix. appenddirname must never be carried over:
// Tenon would take Redis's folder for its own log, which it may remove.
var needlessNames = strings.Fields(`
	always-show-logo set-proc-title proc-title-template tcp-backlog disable-thp ignore-warnings locale-collate
	io-threads- lookahead prefetch-batch-max-size max-new- hash-seed oom-score-adj-values
	active-defrag- array- cluster- rdma- stream-idmp- syslog- crash- commandlog-large- tls-session- tls-cluster tls-dh-params-file tls-prefer-server-ciphers
	appendfilename appenddirname no-appendfsync-on-rewrite rdbchecksum rdb-version-check
	list-max-ziplist-entries list-max-ziplist-value lua-replicate-commands
	dual-channel-replication-enabled replica-full-sync-buffer-limit latency-tracking-info-percentiles acl-pubsub-default`)

func needless(name string) bool {
	return slices.ContainsFunc(needlessNames, func(known string) bool {
		return name == known || strings.HasSuffix(known, "-") && strings.HasPrefix(name, known)
	})
}

// gap is a setting that promises something.
type gap struct {
	// usual is the value that asks for nothing more than Tenon does.
	usual string
	note  string
}

const (
	useSystemd = "Tenon stays in the foreground: run it from the systemd unit, cmd/tenon/packaging/tenon.service. " +
		"That unit lets it write only in /var/lib/tenon, /var/log/tenon, /run/tenon and /etc/tenon, so move dir, with its snapshot, and the other paths there."
	looserTLS = "TENON MAY ACCEPT MORE THAN THIS ALLOWED: TLS 1.2 and 1.3, with Go's default ciphers."
	oneCert   = "a replica shows its primary the certificate in tls-cert-file."
	plainKey  = "Tenon cannot read an encrypted key: decrypt it with 'openssl pkey'."
	leftOut   = "Tenon has no such setting, so it is left out."
)

var gaps = map[string]gap{
	"daemonize":          {"no", useSystemd},
	"supervised":         {"no", "Tenon needs no such setting under its systemd unit, cmd/tenon/packaging/tenon.service."},
	"pidfile":            {"", "Tenon writes no pid file."},
	"syslog-enabled":     {"no", "Tenon logs to logfile, or else to standard error, which systemd passes to the journal."},
	"loadmodule":         {"", "Tenon loads no modules, nor a snapshot that has their data."},
	"maxmemory-clients":  {"0", "Tenon limits each client, with client-query-buffer-limit and client-output-buffer-limit, but not their sum."},
	"unixsocketgroup":    {"", "THE SOCKET GETS THE SERVER'S OWN GROUP, and unixsocketperm lets that group in."},
	"aof-load-truncated": {"yes", "Tenon always cuts an unfinished record off the end of its log, and logs that."},

	"tls-protocols":            {"tlsv1.2 tlsv1.3", looserTLS},
	"tls-ciphers":              {"", looserTLS},
	"tls-ciphersuites":         {"", looserTLS},
	"tls-ca-cert-dir":          {"", "join the certificates into one file, and name it in tls-ca-cert-file."},
	"tls-key-file-pass":        {"", plainKey},
	"tls-client-key-file-pass": {"", plainKey},
	"tls-client-cert-file":     {"", oneCert},
	"tls-client-key-file":      {"", oneCert},
	"tls-auth-clients-user":    {"off", "a certificate does not log a client in: it must send AUTH."},

	"enable-protected-configs": {"no", "CONFIG SET never changes a setting that names a file."},
	"enable-debug-command":     {usual: "no"},
	"enable-module-command":    {usual: "no"},
	"oom-score-adj":            {usual: "no"},
	"aof-timestamp-enabled":    {usual: "no"},
	"replica-ignore-maxmemory": {usual: "yes"},
	"slave-ignore-maxmemory":   {usual: "yes"},
	"shutdown-on-sigint":       {usual: "default"},
	"shutdown-on-sigterm":      {usual: "default"},
}

// leaveOut accounts for a directive that has no place in the TOML. Its value is never
// shown, for it may be a password.
func (im *importer) leaveOut(d directive) error {
	value := strings.ToLower(strings.Join(d.args, " "))
	gap, known := gaps[d.name]
	switch {
	case d.name == "cluster-enabled" && value != "no":
		return d.errorf("Tenon has no cluster mode: remove this line to import the file for a single server")
	case d.name == "sentinel":
		return d.errorf("this is a Sentinel's file: keep running it with Redis")
	case known && value != gap.usual && value != "":
		im.note(d, "%s", cmp.Or(gap.note, leftOut))
	case known || len(d.args) == 1 && value == "" || needless(d.name) || config.Lookup(d.name) != nil:
		im.needless = append(im.needless, d.name)
	case config.Resembles(d.name):
		// Redis would not start either, and the line may be meant to lock the server.
		return d.errorf("unknown setting; did you mean %q?", config.Nearest(d.name))
	default:
		im.note(d, leftOut)
	}
	return nil
}
