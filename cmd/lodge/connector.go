package main

import (
	"os"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/connector"
	"lodge.dev/lodge/internal/protocol/broker"
)

func connectorCommand() *cobra.Command {
	return &cobra.Command{
		Use:    broker.Command,
		Short:  "Consume a tenant's brokers, in the pod that Lodge starts for that",
		Args:   cobra.NoArgs,
		Hidden: true,
		RunE:   func(cmd *cobra.Command, _ []string) error { return connector.Run(cmd.Context(), os.Getenv) },
	}
}
