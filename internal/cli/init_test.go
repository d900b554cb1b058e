package cli

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestInitCommand(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/init",
		Setup: func(env *testscript.Env) error {
			for name, dir := range map[string]string{"HOME": "home", "USERPROFILE": "home", "MCPACK_HOME": "mcpack"} {
				env.Setenv(name, filepath.Join(env.WorkDir, dir))
			}
			env.Setenv("HF_HUB_OFFLINE", "1") // an attempt to download the model fails the script
			return nil
		},
	})
}
