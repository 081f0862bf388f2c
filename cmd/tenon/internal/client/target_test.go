package client

import (
	"fmt"
	"strings"
	"testing"
)

type list = []string

func TestWhichServersATargetMeans(t *testing.T) {
	const url = "TENON_URL=redis://ada:url@db.example:7000/2;"
	for _, test := range []struct {
		environment string
		target      Target
		want        string
	}{
		{"", Target{}, ":@127.0.0.1:6379/0"},
		{url + "TENON_PASSWORD=variable", Target{}, "ada:url@db.example:7000/2"},
		{url, Target{Login: Login{"grace", "flag"}, Database: "0"}, "grace:flag@db.example:7000/0"},
		{url, Target{Ports: list{"7001"}}, ":@127.0.0.1:7001/0"},
		{url, Target{Sockets: list{"a,b.sock"}, TLS: TLS{Enabled: true}}, ":@a,b.sock/0"},
		{url + "TENON_PASSWORD=variable;REDISCLI_AUTH=redis", Target{URLs: list{"redis://other"}}, ":variable@other:6379/0"},
		{"REDISCLI_AUTH=redis", Target{TLS: TLS{ServerName: "db"}}, ":redis@127.0.0.1:6379/0+tls"},
		{"TENON_CACERT=unused", Target{URLs: list{"redis://word@a", "redis://ada:@b"}}, ":word@a:6379/0 ada:@b:6379/0"},
		{"TENON_PASSWORD=variable", Target{URLs: list{"redis://ada@a"}}, "ada:variable@a:6379/0"},
		{"TENON_URL=rediss://:1,2@a unix:///b?db=3", Target{}, ":1,2@a:6379/0+tls :@/b/3"},
		{"", Target{Hosts: list{"a, b:1", "::1,[::2],[::3]:3"}}, ":@a:6379/0 :@b:1/0 :@[::1]:6379/0 :@[::2]:6379/0 :@[::3]:3/0"},
		{"", Target{Hosts: list{"a,b:3"}, Ports: list{"1,2"}}, ":@a:1/0 :@a:2/0 :@b:3/0"},
		{
			url + "TENON_PASSWORD=data;TENON_SENTINEL_PASSWORD=watch", Target{Sentinels: list{"s,t:1"}, Primaries: list{"m"}, TLS: TLS{Enabled: true}},
			":data@m/0+tls via :watch@s:26379/+tls via :watch@t:1/+tls",
		},
		{"TENON_PASSWORD=data", Target{Sentinels: list{"s"}, Primaries: list{"m,n"}}, ":data@m/0 via :@s:26379/ :data@n/0 via :@s:26379/"},
	} {
		for _, name := range []string{URLVariable, PasswordVariable, RedisPasswordVariable, SentinelPasswordVariable, CACertVariable, CertVariable, KeyVariable} {
			t.Setenv(name, "")
		}
		for variable := range strings.SplitSeq(test.environment, ";") {
			if name, value, ok := strings.Cut(variable, "="); ok {
				t.Setenv(name, value)
			}
		}
		servers, err := test.target.Servers()
		if got := describe(servers, " "); got != test.want {
			t.Errorf("%+v means %s, %v", test, got, err)
		}
	}
}

func describe(servers []Server, separator string) string {
	var all []string
	for _, s := range servers {
		text := fmt.Sprintf("%s:%s@%s/%s", s.login.User, s.login.Password, s, s.database)
		if s.tls != nil {
			text += "+tls"
		}
		if s.sentinels != nil {
			text += " via " + describe(s.sentinels, " via ")
		}
		all = append(all, text)
	}
	return strings.Join(all, separator)
}

func TestABadTargetIsRefusedAndNotQuoted(t *testing.T) {
	refused := func(target Target, want string) {
		t.Helper()
		if _, err := target.Servers(); err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", target, err)
		}
	}
	for _, url := range []string{
		"redis://:secret@host:port", "redis://:secret%@host", "redis://:1/secret@host", "http://:secret@host", "secret:1@host", "localhost:7000",
		"redis://secret:1#@host", "redis://a:1,b:2", "",
	} {
		refused(Target{URLs: list{url}}, "redis://[")
	}
	for _, host := range []string{"redis://:secret@host", "ada:secret@host:1", "secret@host", "/run/tenon.sock", "a,", ""} {
		refused(Target{Hosts: list{host}}, "a host is malformed")
		refused(Target{Sentinels: list{host}, Primaries: list{"m"}}, "a host is malformed")
	}
	for _, port := range []string{"assword=secret", "0", "65536", ""} {
		refused(Target{Ports: list{port}}, "a port is not a number")
	}
	refused(Target{Hosts: list{"ada:secret@host"}}, "a port is not a number")
	refused(Target{URLs: list{"redis://a"}, Ports: list{"1"}}, "more than one way")
	refused(Target{Sentinels: list{"s"}}, "go together")
	refused(Target{Primaries: list{"m"}}, "go together")
}
