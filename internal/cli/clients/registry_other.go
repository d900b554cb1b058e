//go:build !windows

package clients

func registryPolicies(_, _ string) []any { return nil }
