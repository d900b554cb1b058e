package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/cli/doctor"
	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/store/health"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Start every server, and say what is wrong and how to mend it",
		Long:  "Start every server, and say what is wrong and how to mend it. Where several clients are\nset up it checks them all. The exit status is 1 if anything is an error.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := a.examine(cmd.Context())
			if err == nil && asJSON {
				err = a.printJSON(r)
			} else if err == nil {
				err = a.printFindings(r)
			}
			if err == nil && !r.OK {
				return &exitError{status: exitFailure}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// An examination is a report that may cover several set-ups.
type examination struct {
	OK       bool             `json:"ok"`
	Servers  []examinedServer `json:"servers"`
	Findings []doctor.Finding `json:"findings"`
}

type examinedServer struct {
	doctor.Server
	Client clients.Client `json:"client,omitempty"`
}

func (a *app) examine(ctx context.Context) (*examination, error) {
	setUps, err := a.setUpsToExamine()
	if err != nil {
		return nil, err
	}
	if a.logLevel == "" {
		a.logLevel = "error" // the report says all that the warnings would
	}
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	all := &examination{OK: true, Servers: []examinedServer{}}
	everyone, _ := a.setUps()                  // it has succeeded above
	reports, _ := a.liveReports(ctx, everyone) // a store that is away is a finding of its own
	for _, u := range setUps {
		r := a.examineSetUp(ctx, u, dirs, reports)
		all.OK = all.OK && r.OK
		for _, s := range r.Servers {
			all.Servers = append(all.Servers, examinedServer{s, u.Client})
		}
		for _, f := range r.Findings {
			shared := f.Subject == "store" || f.Subject == "model" || slices.Contains(clients.Names(), f.Subject)
			if len(setUps) > 1 && !shared {
				f.Subject = u.Label() + ": " + f.Subject
			}
			if !slices.Contains(all.Findings, f) {
				all.Findings = append(all.Findings, f)
			}
		}
	}
	for _, s := range a.strays(everyone, reports) {
		all.OK = all.OK && !s.State.Bad()
		all.Servers = append(all.Servers, examinedServer{doctor.Server{Name: s.Name, Starts: !s.State.Bad(), Tools: s.Tools, Tokens: s.Tokens, Condition: s.Condition}, s.Client})
		all.Findings = append(all.Findings, doctor.Elsewhere(s.Label+": server "+s.Name, s.Condition))
	}
	for _, trouble := range troubles(reports) {
		all.Findings = append(all.Findings, doctor.Finding{Level: doctor.Warning, Subject: "store", Message: trouble})
	}
	return all, nil
}

// setUpsToExamine returns the config in use, or every set-up where there is no telling which is meant.
func (a *app) setUpsToExamine() ([]clients.SetUp, error) {
	setUps, err := a.setUps()
	switch {
	case err != nil:
		return nil, err
	case len(setUps) > 0 && setUps[0].Client == "":
		return setUps[:1], nil
	case a.client == "" && !slices.ContainsFunc(setUps, func(u clients.SetUp) bool { return u.Config != nil || !errors.Is(u.Err, fs.ErrNotExist) }):
		return []clients.SetUp{{Config: config.Default()}}, nil // an entry whose config is missing is reported with its remedy
	}
	return setUps, nil
}

func (a *app) examineSetUp(ctx context.Context, u clients.SetUp, dirs config.Dirs, reports []health.Report) *doctor.Report {
	shown := func(info gateway.ServerInfo) health.Condition {
		for _, s := range roster.Of(u, []gateway.ServerInfo{info}, reports) {
			if s.Name == info.Name && s.Mode != clients.Direct && s.State != health.Disabled {
				return s.Condition
			}
		}
		return info.Known
	}
	var extra []doctor.Finding
	for _, s := range u.Servers {
		if s.ClientOnly != "" {
			finding := doctor.Finding{Level: doctor.Warning, Subject: "server " + s.Name, Message: "was not started, since it " + s.ClientOnly, Remedy: "check it in " + u.Client.Title()}
			if live := shown(gateway.ServerInfo{Name: s.Name}); live.State.Bad() || live.State == health.Running {
				finding = doctor.Elsewhere(finding.Subject, live)
			}
			extra = append(extra, finding)
			if u.Config.MCPServers[s.Name].Problem == s.ClientOnly {
				delete(u.Config.MCPServers, s.Name)
			}
		}
	}
	g, err := a.openSetUp(u)
	if err != nil {
		return doctor.BrokenConfig(err)
	}
	r := doctor.Examine(ctx, g, a.store, dirs, shown)
	if u.Scope != clients.User { // the config is the client's, and is judged with the client's own servers
		r.Findings = slices.DeleteFunc(r.Findings, func(f doctor.Finding) bool {
			return f.Level != doctor.Error && !strings.HasPrefix(f.Subject, "server ")
		})
	}
	if u.Err != nil {
		extra = append(extra, doctor.BrokenConfig(u.Err).Findings...)
	}
	r.OK = r.OK && !slices.ContainsFunc(extra, func(f doctor.Finding) bool { return f.Level == doctor.Error })
	r.Findings = append(r.Findings, extra...)
	return r
}

func (a *app) printFindings(r *examination) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, f := range r.Findings {
		lines := strings.Split(strings.ReplaceAll(str.Printable(f.Message), "\t", " "), "\n")
		if f.Remedy != "" {
			lines = append(lines, "Remedy: "+f.Remedy)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Level, str.Printable(f.Subject), strings.Join(lines, "\n\t\t"))
	}
	return table.Flush()
}
