package main

import (
	"encoding/json"
	"os"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/protocol/netprobe"
)

func networkProbeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    netprobe.Command + " [ADDRESS]",
		Short:  "Listen, or dial the pod that does, for lodge doctor --probe-network",
		Hidden: true,
		Args:   cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return netprobe.Listen(cmd.Context(), "", netprobe.PodPorts())
			}
			result, err := json.Marshal(netprobe.Dial(cmd.Context(), args[0], netprobe.PodPorts(), netprobe.Patience))
			if err != nil {
				return err
			}
			return os.WriteFile(corev1.TerminationMessagePathDefault, result, 0o600)
		},
	}
}
