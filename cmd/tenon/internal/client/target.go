package client

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// The environment variables that stand in for flags.
const (
	URLVariable              = "TENON_URL"
	PasswordVariable         = "TENON_PASSWORD"
	RedisPasswordVariable    = "REDISCLI_AUTH"
	SentinelPasswordVariable = "TENON_SENTINEL_PASSWORD"
	CACertVariable           = "TENON_CACERT"
	CertVariable             = "TENON_CERT"
	KeyVariable              = "TENON_KEY"
)

// Target is what a user's flags say of the servers. A zero field was not given.
type Target struct {
	URLs, Sockets []string
	// Each item of these may be several, separated by commas.
	Hosts, Ports, Sentinels, Primaries []string

	Login, SentinelLogin Login
	TLS                  TLS
	Database             string
}

// Login is who to sign in as.
type Login struct{ User, Password string }

// Server is all that it takes to connect to one server.
type Server struct {
	network  string
	name     string // its address or, if it has sentinels, what they call it
	tls      *tls.Config
	login    Login
	database string
	// loneWord is set by redis://word@host. To redis-cli that word is the password,
	// and to others the user, which it must be if a password comes from elsewhere.
	loneWord bool

	sentinels  []Server
	isSentinel bool
}

func (s Server) String() string { return s.name }

// Servers resolves the target, and returns at least one server. Its errors quote
// no address, because a misplaced password may be in one.
func (t Target) Servers() ([]Server, error) {
	servers, err := t.locate()
	if err != nil {
		return nil, err
	}
	for i := range servers {
		s := &servers[i]
		s.database = cmp.Or(t.Database, s.database, "0")
		s.login.Password = cmp.Or(t.Login.Password, s.login.Password, os.Getenv(PasswordVariable), os.Getenv(RedisPasswordVariable))
		if s.loneWord && s.login.Password == "" {
			s.login = Login{Password: s.login.User}
		}
		s.login.User = cmp.Or(t.Login.User, s.login.User)
		if s.network == "tcp" && (s.tls != nil || t.TLS != TLS{}) {
			if s.tls, err = t.TLS.config(); err != nil {
				return nil, err
			}
		}
		for j := range s.sentinels {
			s.sentinels[j].tls = s.tls
		}
	}
	return servers, nil
}

// locate finds where the servers are. An address in a flag replaces the
// environment's URL whole, so that one server's password never goes to another.
func (t Target) locate() ([]Server, error) {
	byURL, byHost, bySocket, bySentinel := len(t.URLs), len(t.Hosts)+len(t.Ports), len(t.Sockets), len(t.Sentinels)+len(t.Primaries)
	switch given := byURL + byHost + bySocket + bySentinel; given {
	case 0:
		if urls := strings.Fields(os.Getenv(URLVariable)); len(urls) > 0 {
			return atURLs(urls)
		}
		return atHosts(nil, nil)
	case byURL:
		return atURLs(t.URLs)
	case byHost:
		return atHosts(t.Hosts, t.Ports)
	case bySocket:
		return atSockets(t.Sockets), nil
	case bySentinel:
		return t.behindSentinels()
	}
	return nil, errors.New("the server is named in more than one way\nKeep one of: --host and --port; --socket; --url; --sentinel and --primary")
}

func atURLs(urls []string) (servers []Server, err error) {
	for _, url := range urls {
		o, err := redis.ParseURL(url)
		// With a bare # in a password, or a comma between URLs, it would mean another server.
		if err != nil || strings.Contains(url, "#") || strings.Contains(o.Addr, ",") {
			return nil, fmt.Errorf("the URL in --url or %s is malformed\nWrite it as redis://[user:password@]host[:port][/database], "+
				"with %%-escapes in the password. For TLS it starts with rediss://, and for a socket it is unix:///path", URLVariable)
		}
		servers = append(servers, Server{
			network: o.Network, name: o.Addr, tls: o.TLSConfig, login: Login{o.Username, o.Password}, database: strconv.Itoa(o.DB),
			loneWord: o.Password == "" && !strings.Contains(url, ":@"),
		})
	}
	return servers, nil
}

func atSockets(paths []string) (servers []Server) {
	for _, path := range paths {
		servers = append(servers, Server{network: "unix", name: path})
	}
	return servers
}

// atHosts returns a server for each host that has a port, and one at each of the
// ports for every other host.
func atHosts(hosts, ports []string) (servers []Server, err error) {
	for _, host := range split(hosts, "127.0.0.1") {
		ports := split(ports, "6379")
		if name, port, err := net.SplitHostPort(host); err == nil {
			host, ports = name, []string{port}
		}
		host = strings.Trim(host, "[]")
		if _, err := netip.ParseAddr(host); err != nil && (host == "" || strings.ContainsAny(host, ":/@ ")) {
			return nil, errors.New("a host is malformed\nWrite each as host or host:port. A URL goes in --url, and a path in --socket")
		}
		for _, port := range ports {
			if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
				return nil, errors.New("a port is not a number from 1 to 65535\nA password goes in --pass, and a URL in --url")
			}
			servers = append(servers, Server{network: "tcp", name: net.JoinHostPort(host, port)})
		}
	}
	return servers, nil
}

func (t Target) behindSentinels() (servers []Server, err error) {
	if len(t.Sentinels) == 0 || len(t.Primaries) == 0 {
		return nil, errors.New("--sentinel and --primary go together\nGive the Sentinels' addresses, and their name for the primary")
	}
	sentinels, err := atHosts(t.Sentinels, []string{"26379"})
	for i := range sentinels {
		sentinels[i].isSentinel = true
		sentinels[i].login = Login{t.SentinelLogin.User, cmp.Or(t.SentinelLogin.Password, os.Getenv(SentinelPasswordVariable))}
	}
	for _, name := range split(t.Primaries, "") {
		servers = append(servers, Server{network: "tcp", name: name, sentinels: sentinels})
	}
	return servers, err
}

// split returns the items of comma-separated lists or, with no list, a default.
func split(lists []string, otherwise string) []string {
	if len(lists) == 0 {
		return []string{otherwise}
	}
	items := strings.Split(strings.Join(lists, ","), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}
