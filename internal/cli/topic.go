package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/delivery"
)

// peekWidth is how much of an event a table shows.
const peekWidth = 100

func topicCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "topic",
		Short: "Publish events, and look into built-in topics",
		Long:  "A built-in topic needs no creation. Each MessageQueueTrigger of type statestore gets every event of its topic, in order.",
		Example: `  lodge topic publish orders -d '{"item": "tea"}'
  lodge topic list`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(topicListCommand(k), topicPublishCommand(k), topicPeekCommand(k), topicPurgeCommand(k))
	return cmd
}

// withTopics makes run the command's work.
func (k *kubeFlags) withTopics(cmd *cobra.Command, run func(topicStore, []string) error) *cobra.Command {
	var at gateway.Location
	k.gateway(cmd, &at)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := k.target(cmd)
		if err != nil {
			return err
		}
		topics, err := t.topics(cmd.Context(), at)
		if err != nil {
			return err
		}
		return run(topics, args)
	}
	return cmd
}

func topicListCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the built-in topics, and how far each trigger has come",
		Example: "  lodge topic list", Args: cobra.NoArgs}
	var output format
	output.bind(cmd, formatJSON, formatYAML)
	return k.withTopics(cmd, func(topics topicStore, _ []string) error {
		found, err := topics.List(cmd.Context())
		switch {
		case err != nil:
			return err
		case output.structured():
			return output.write(cmd.OutOrStdout(), found)
		case len(found) == 0:
			fmt.Fprintln(cmd.ErrOrStderr(), "No topic has an event or a trigger.")
			return nil
		}
		return printTopics(cmd.OutOrStdout(), found)
	})
}

func printTopics(w io.Writer, topics []delivery.Topic) error {
	rows := [][]string{{"TOPIC", "KEPT", "SIZE", "DROPPED", "TRIGGER", "BACKLOG", "DELIVERED", "FAILED", "NOTE"}}
	for _, t := range topics {
		add := func(trigger ...string) {
			rows = append(rows, append([]string{t.Name, fmt.Sprint(t.Events), display.Bytes(t.Bytes), fmt.Sprint(t.Dropped)}, trigger...))
		}
		if len(t.Triggers) == 0 {
			add("-", "-", "-", "-", "")
		}
		for _, trigger := range t.Triggers {
			note := cmp.Or(trigger.Stuck, trigger.LastFailure)
			if trigger.Paused {
				note = "paused; the trigger's status says why"
			}
			add(trigger.Name, fmt.Sprint(trigger.Backlog), fmt.Sprint(trigger.Delivered), fmt.Sprint(trigger.Failed), display.Line(note))
		}
	}
	return display.Table(w, rows)
}

func topicPublishCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "publish TOPIC", Short: "Publish one event", Args: exactly("TOPIC"),
		Example: `  lodge topic publish orders -d '{"item": "tea"}'
  lodge topic publish orders -d @order.json --mqtype kafka`}
	var event delivery.Event
	var data string
	flags := cmd.Flags()
	flags.StringVarP(&data, "data", "d", "", "the event; @FILE reads a file, and @- standard input")
	flags.StringVar(&event.ContentType, "content-type", "", "the event's type (default told from the data)")
	flags.StringVar(&event.Type, "mqtype", delivery.BuiltIn, "a broker's messageQueueType, to publish there")
	flags.StringVar(&event.Secret, "secret", "", "the Secret that names that broker (default the broker of the oldest trigger of the type)")
	return k.withTopics(cmd, func(topics topicStore, args []string) (err error) {
		if !flags.Changed("data") {
			return errors.New("give the event with --data")
		}
		if event.Body, err = readData(data, cmd.InOrStdin()); err != nil {
			return fmt.Errorf("--data: %w", err)
		}
		if event.Topic = args[0]; event.ContentType == "" {
			event.Body, event.ContentType = typed(event.Body)
		}
		published, err := topics.Publish(cmd.Context(), event)
		if err != nil {
			return err
		}
		if event.Type == delivery.BuiltIn {
			fmt.Fprintf(cmd.OutOrStdout(), "event %d published to %s\n", published.Seq, event.Topic)
		} else {
			fmt.Fprintf(cmd.OutOrStdout(), "event stored, and on its way to %s in %s\n", display.Line(event.Topic), event.Type)
		}
		return nil
	})
}

func topicPeekCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "peek TOPIC", Short: "Print the newest events that a topic keeps", Args: exactly("TOPIC"),
		Example: `  lodge topic peek failed-orders
  lodge topic peek failed-orders --limit 100 --before 2000 -o json`}
	var output format
	output.bind(cmd, formatJSON, formatYAML)
	limit := cmd.Flags().Int("limit", 10, "how many, up to 100")
	before := cmd.Flags().Int64("before", 0, "only events with a lower number")
	return k.withTopics(cmd, func(topics topicStore, args []string) error {
		peek, err := topics.Peek(cmd.Context(), args[0], *limit, *before)
		switch {
		case err != nil:
			return err
		case output.structured():
			return output.write(cmd.OutOrStdout(), peek)
		case len(peek.Events) == 0:
			fmt.Fprintf(cmd.ErrOrStderr(), "%s keeps no such event. An event goes once all triggers have had it.\n", args[0])
			return nil
		}
		rows := [][]string{{"SEQ", "PUBLISHED", "TYPE", "EVENT"}}
		for _, event := range peek.Events {
			rows = append(rows, []string{fmt.Sprint(event.Seq), event.At.Format(time.RFC3339), display.Line(event.Type), glimpse(event.Payload)})
		}
		return display.Table(cmd.OutOrStdout(), rows)
	})
}

func glimpse(payload []byte) string {
	if !utf8.Valid(payload) {
		return fmt.Sprintf("(%s, not text)", display.Bytes(int64(len(payload))))
	}
	line := display.Line(string(payload))
	if utf8.RuneCountInString(line) > peekWidth {
		return fmt.Sprintf("%.*s…", peekWidth, line)
	}
	return line
}

func topicPurgeCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "purge TOPIC", Short: "Delete a topic's events, also those that triggers have yet to get",
		Example: "  lodge topic purge failed-orders", Args: exactly("TOPIC")}
	return k.withTopics(cmd, func(topics topicStore, args []string) error {
		count, err := topics.Purge(cmd.Context(), args[0])
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "topic/%s purged; events deleted: %d\n", args[0], count)
		}
		return err
	})
}
