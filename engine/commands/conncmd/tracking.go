package conncmd

import (
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func tracking(c *engine.Call) error {
	options, err := parseTracking(c)
	switch {
	case err != nil:
		return err
	case engine.Is(c.Args[2], "off"):
		c.Session.StopTracking()
		return c.OK()
	case !engine.Is(c.Args[2], "on"):
		return arg.ErrSyntax
	}
	current := c.Session.Tracking()
	if err := checkModes(&options, current); err != nil {
		return err
	}
	if options.Broadcast {
		if options.Prefixes, err = mergePrefixes(options.Prefixes, current); err != nil {
			return err
		}
	}
	c.Session.StartTracking(options)
	return c.OK()
}

func parseTracking(c *engine.Call) (options engine.Tracking, err error) {
	for i := 3; i < len(c.Args); i++ {
		switch word, hasValue := c.Args[i], i+1 < len(c.Args); {
		case engine.Is(word, "redirect") && hasValue:
			if i++; options.Redirect != 0 {
				return options, resp.Error("ERR A client can only redirect to a single other client")
			}
			id, err := arg.Int(c.Args[i])
			if err != nil {
				return options, err
			}
			if options.Redirect = int64(id); c.Engine.Session(options.Redirect) == nil {
				return options, resp.Error("ERR The client ID you want redirect to does not exist")
			}
		case engine.Is(word, "prefix") && hasValue:
			i++
			options.Prefixes = append(options.Prefixes, string(c.Args[i]))
		case engine.Is(word, "bcast"):
			options.Broadcast = true
		case engine.Is(word, "optin"):
			options.OptIn = true
		case engine.Is(word, "optout"):
			options.OptOut = true
		case engine.Is(word, "noloop"):
			options.NoLoop = true
		default:
			return options, arg.ErrSyntax
		}
	}
	return options, nil
}

func checkModes(next, current *engine.Tracking) error {
	const howToSwitch = " before disabling tracking for this client, and then re-enabling it with a different mode."
	switch {
	case !next.Broadcast && len(next.Prefixes) > 0:
		return resp.Error("ERR PREFIX option requires BCAST mode to be enabled")
	case current != nil && current.Broadcast != next.Broadcast:
		return resp.Error("ERR You can't switch BCAST mode on/off" + howToSwitch)
	case next.Broadcast && (next.OptIn || next.OptOut):
		return resp.Error("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case next.OptIn && next.OptOut:
		return resp.Error("ERR You can't use both OPTIN and OPTOUT")
	case current != nil && (next.OptIn && current.OptOut || next.OptOut && current.OptIn):
		return resp.Error("ERR You can't switch OPTIN/OPTOUT mode" + howToSwitch)
	}
	return nil
}

// mergePrefixes returns the new prefixes with the current ones, in order. No
// prefix at all stands for every key.
func mergePrefixes(added []string, current *engine.Tracking) ([]string, error) {
	var existing []string
	if current != nil {
		existing = current.Prefixes
	}
	if len(added) == 0 {
		return slices.Compact(append([]string{""}, existing...)), nil
	}
	// Once they are sorted, any prefix of another is a prefix of its neighbour.
	all := slices.Sorted(slices.Values(slices.Concat(existing, added)))
	for i := 1; i < len(all); i++ {
		if !strings.HasPrefix(all[i], all[i-1]) {
			continue
		}
		first, second, whose := all[i-1], all[i], "another provided"
		if slices.Contains(existing, first) || slices.Contains(existing, second) {
			whose = "an existing"
		}
		if at := slices.Index(added, first); at < 0 || slices.Contains(added[:at], second) {
			first, second = second, first
		}
		return nil, resp.Errorf("ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap.",
			first, whose, second)
	}
	return all, nil
}

func caching(c *engine.Call) error {
	t := c.Session.Tracking()
	yes, no := engine.Is(c.Args[2], "yes"), engine.Is(c.Args[2], "no")
	switch {
	case t == nil:
		return resp.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case yes && !t.OptIn:
		return resp.Error("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case no && !t.OptOut:
		return resp.Error("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case !yes && !no:
		return arg.ErrSyntax
	}
	t.Caching = true
	return c.OK()
}

func getRedirect(c *engine.Call) error {
	if t := c.Session.Tracking(); t != nil {
		return c.Int(int(t.Redirect))
	}
	return c.Int(-1)
}

func trackingInfo(c *engine.Call) error {
	t, flags := c.Session.Tracking(), []string{"on"}
	if t == nil {
		t, flags = &engine.Tracking{Redirect: -1}, []string{"off"}
	}
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"bcast", t.Broadcast}, {"optin", t.OptIn}, {"caching-yes", t.OptIn && t.Caching}, {"optout", t.OptOut},
		{"caching-no", t.OptOut && t.Caching}, {"noloop", t.NoLoop}, {"broken_redirect", t.RedirectBroken},
	} {
		if flag.set {
			flags = append(flags, flag.name)
		}
	}
	w := c.Reply
	w.Map(3)
	resp.Field(w, "flags").Set(len(flags))
	for _, flag := range flags {
		w.BulkString(flag)
	}
	resp.Field(w, "redirect").Int(t.Redirect)
	resp.Strings(resp.Field(w, "prefixes"), t.Prefixes)
	return nil
}
