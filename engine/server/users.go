package server

import (
	"errors"
	"fmt"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
)

// loadUsers installs the users of the ACL file, or those of the config file.
func loadUsers(e *engine.Engine) error {
	c := &e.Config
	if c.ACLFile == "" {
		if err := e.Users.Define(c.Users, c.RequirePass); err != nil {
			return fmt.Errorf("%s: users: %w", c.File, err)
		}
	} else if len(c.Users) > 0 {
		return errors.New("both aclfile and users are set: move the users into the ACL file")
	} else if err := e.LoadUsers(); err != nil {
		return err
	}
	if c.RequirePass != "" && (e.Users.Default.NoPass || e.Users.Authenticate(acl.DefaultName, []byte(c.RequirePass)) == nil) {
		e.Logger.Warn("requirepass has no effect, because the default user's rules override it", "nopass", e.Users.Default.NoPass)
	}
	return nil
}
