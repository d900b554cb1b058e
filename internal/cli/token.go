package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/auth"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/edit"
)

func (a *app) tokenCommand() *cobra.Command {
	var entry config.Token
	var write bool
	create := &cobra.Command{
		Use:   "create",
		Short: "Make a bearer token for a caller of serve --http",
		Long: `Make a bearer token for a caller of serve --http.

The token is printed once, and stored nowhere. The config holds only its digest:
add the printed entry to auth.tokens, or have --write do that.`,
		Example: "  mcpack token create --name ci --role reader --write",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.createToken(cmd.Context(), entry, write) },
	}
	create.Flags().StringVar(&entry.Name, "name", "", "the caller's `name`, in logs and as the owner of its sessions and results (default: a new one)")
	create.Flags().StringVar(&entry.Role, "role", "", "the caller's `role` (default: the config's defaultRole)")
	create.Flags().BoolVar(&write, "write", false, "add the entry to the config file, and print only the token")
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make bearer tokens for serve --http",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(create)
	return cmd
}

func (a *app) createToken(ctx context.Context, entry config.Token, write bool) error {
	var token string
	token, entry.SHA256 = auth.NewToken()
	// Callers of one name share their data, so the default is one that no other has.
	entry.Name = cmp.Or(strings.TrimSpace(entry.Name), "caller-"+entry.SHA256[:8])
	if !write {
		// The entry may be for another machine, so a config here only advises.
		if cfg, err := a.readConfig(); err == nil {
			a.adviseOnToken(cfg, entry)
		}
		fmt.Fprintln(a.stderr, "Give the caller this token, which is not shown again, and add the entry below it to auth.tokens in the config.")
		_, err := fmt.Fprintf(a.stdout, "%s\n%s\n", token, edit.TokenEntry(entry))
		return err
	}
	path, err := a.configFile()
	if err != nil {
		return err
	}
	cfg, err := edit.AddToken(ctx, path, entry)
	if err != nil {
		return fmt.Errorf("no token was made: %w\nCorrect that, or leave out --write and add the entry by hand", err)
	}
	a.adviseOnToken(cfg, entry)
	fmt.Fprintf(a.stderr, "Added %q to auth.tokens in %s. Give the caller this token, which is not shown again.\n", entry.Name, path)
	_, err = fmt.Fprintln(a.stdout, token)
	return err
}

func (a *app) adviseOnToken(cfg *config.Config, entry config.Token) {
	log := a.logger()
	_, defined := cfg.Roles[entry.Role]
	switch {
	case entry.Role != "" && len(cfg.Roles) == 0:
		log.Warn(fmt.Sprintf("the config defines no roles, so this token may use every tool; define %q under roles", entry.Role))
	case entry.Role != "" && !defined:
		log.Warn(fmt.Sprintf("the config has no role %q; define it under roles", entry.Role))
	case entry.Role == "" && len(cfg.Roles) > 0 && cfg.DefaultRole == "":
		log.Warn("with no --role and no defaultRole, this token may use no tool")
	}
	if slices.ContainsFunc(cfg.Auth.Tokens, func(t config.Token) bool { return t.Name == entry.Name && t != entry }) {
		log.Warn(fmt.Sprintf("another token is named %q; both work, and share sessions, results and usage, until you remove its entry", entry.Name))
	}
}
