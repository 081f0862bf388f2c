package client

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichServerAndPasswordATargetMeans(t *testing.T) {
	const fromEnvironment = "redis://ada:url-secret@db.example:7000/2"
	for _, test := range []struct {
		target        Target
		url, password string
		want          string
	}{
		{want: ":@127.0.0.1:6379/0"},
		{url: fromEnvironment, password: "variable", want: "ada:url-secret@db.example:7000/2"},
		{url: fromEnvironment, target: Target{User: "grace", Password: "flag"}, want: "grace:flag@db.example:7000/2"},
		{url: fromEnvironment, target: Target{Port: 7001}, want: ":@127.0.0.1:7001/0"},
		{url: fromEnvironment, target: Target{Host: "::1"}, want: ":@[::1]:6379/0"},
		{url: fromEnvironment, target: Target{URL: "redis://other.example"}, password: "variable", want: ":variable@other.example:6379/0"},
	} {
		t.Setenv(URLVariable, test.url)
		t.Setenv(PasswordVariable, test.password)
		options, err := test.target.options()
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s:%s@%s/%d", options.Username, options.Password, options.Addr, options.DB); got != test.want {
			t.Errorf("%+v means %s", test, got)
		}
	}
}

func TestABadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{
		"redis://:secret@host:port", "redis://:secret%@host", "redis://:1/secret@host", "http://:secret@host", "secret:1@host", "localhost:7000",
	} {
		if _, err := (Target{URL: url}).options(); err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "redis://[") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
