package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/doctor"
	"github.com/mcpack-dev/mcpack/internal/gateway"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Start every server, and say what is wrong and how to mend it",
		Long:  "Start every server, and say what is wrong and how to mend it. The exit status is 1 if\nanything is an error.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := a.examine(cmd)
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

func (a *app) examine(cmd *cobra.Command) (*doctor.Report, error) {
	if _, err := a.configFile(); err != nil {
		return nil, err
	}
	if a.logLevel == "" {
		a.logLevel = "error" // the report says all that the warnings would
	}
	cfg, err := a.readConfig()
	if err != nil {
		return doctor.BrokenConfig(err), nil
	}
	g, err := a.openGateway(cfg, gateway.Options{Unrecorded: true})
	if err != nil {
		return doctor.BrokenConfig(err), nil
	}
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	return doctor.Examine(cmd.Context(), g, a.store, dirs), nil
}

func (a *app) printFindings(r *doctor.Report) error {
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
