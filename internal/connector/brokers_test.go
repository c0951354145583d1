package connector

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// rig is a broker with three empty topics, which a test sees through the broker's own client.
type rig struct {
	kind            string
	settings        map[string]string
	passwordKey     string
	in, out, errors string
	// send publishes to in, and left counts the messages of in that are not acknowledged.
	send func(body string)
	left func() int
	// first returns the first message of a topic, or nothing.
	first    func(topic string) string
	down, up func()
	// pin is for a broker with leases. It keeps them from lapsing, unknown to a connector that consumes, and counts their renewals.
	pin func() (renewals func() int64)
	// header returns that of the first message of a topic.
	header func(topic, name string) string

	kafka *kgo.Client
	js    jetstream.JetStream
}

func program(t *testing.T, name string) string {
	found, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not on PATH", name)
	} else if err != nil {
		t.Fatal(err)
	}
	return found
}

// launch starts a process in a group of its own, which stop ends.
func launch(t *testing.T, cmd *exec.Cmd) (stop func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
}

func natsRig(t *testing.T) *rig {
	wire, store, ctx := newWire(t), t.TempDir(), context.Background()
	var (
		s  *server.Server
		nc *nats.Conn
		js jetstream.JetStream
	)
	r := &rig{
		kind: typeJetStream, passwordKey: "password", in: "shop.in", out: "shop.out", errors: "shop.errors",
		settings: map[string]string{"natsServer": "nats://" + wire.Addr().String(), "username": "app", "consumer": "c", "ackwait": "1h", "account": "$G"},
		up: func() {
			s = must(server.NewServer(&server.Options{
				Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: store, Username: "app", Password: password, NoSigs: true, NoLog: true, AuthTimeout: 60,
			}))
			s.Start()
			eventually(t, "NATS", func() bool { return s.ReadyForConnections(time.Second) })
			nc = must(nats.Connect(s.ClientURL(), nats.UserInfo("app", password), nats.Timeout(deadline)))
			js = must(jetstream.New(nc, jetstream.WithDefaultTimeout(deadline)))
			wire.lead("tcp", s.Addr().String())
		},
		down: func() { wire.lead("", ""); nc.Close(); s.Shutdown(); s.WaitForShutdown() },
		send: func(body string) { must(js.Publish(ctx, "shop.in", []byte(body))) },
		left: func() int {
			info := must(js.Consumer(ctx, "shop", "c")).CachedInfo()
			return int(info.NumPending) + info.NumAckPending
		},
		first: func(topic string) string {
			if msg, err := must(js.Stream(ctx, "shop")).GetMsg(ctx, 1, jetstream.WithGetMsgSubject(topic)); err == nil {
				return string(msg.Data)
			}
			return ""
		},
	}
	r.pin = func() func() int64 {
		config := must(js.Consumer(ctx, "shop", "c")).CachedInfo().Config
		config.AckWait, config.Description = time.Hour, "the tenant's own"
		must(js.UpdateConsumer(ctx, "shop", config))
		var renewals atomic.Int64
		must(nc.Subscribe("$JS.ACK.>", func(msg *nats.Msg) {
			if string(msg.Data) == "+WPI" {
				renewals.Add(1)
			}
		}))
		return renewals.Load
	}
	r.header = func(topic, name string) string {
		return must(must(js.Stream(ctx, "shop")).GetMsg(ctx, 1, jetstream.WithGetMsgSubject(topic))).Header.Get(name)
	}
	r.up()
	r.js = js
	t.Cleanup(r.down)
	must(js.CreateStream(ctx, jetstream.StreamConfig{Name: "shop", Subjects: []string{"shop.*"}}))
	return r
}

// advertised makes kfake tell its clients the wire's address.
type advertised struct {
	net.Listener
	address net.Addr
}

func (a advertised) Addr() net.Addr { return a.address }

func kafkaRig(t *testing.T) *rig {
	wire, store, ctx := newWire(t), t.TempDir(), context.Background()
	var cluster *kfake.Cluster
	client := func(options ...kgo.Opt) *kgo.Client {
		return must(kgo.NewClient(append(options, kgo.SeedBrokers(wire.Addr().String()), kgo.SASL(scram.Auth{User: "app", Pass: password}.AsSha256Mechanism()))...))
	}
	r := &rig{
		kind: typeKafka, passwordKey: "password", in: "in", out: "out", errors: "errors",
		settings: map[string]string{"BOOTSTRAP_SERVERS": wire.Addr().String(), "consumerGroup": "g", "sasl": "scram_sha256", "username": "app", "lagThreshold": "5"},
	}
	r.up = func() {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		cluster = must(kfake.NewCluster(
			kfake.NumBrokers(1), kfake.DataDir(store), kfake.SeedTopics(3, "in", "out", "errors"),
			kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "app", password),
			kfake.ListenFn(func(string, string) (net.Listener, error) { return advertised{listener, wire.Addr()}, nil }),
		))
		wire.lead("tcp", listener.Addr().String())
		r.kafka = client(kgo.RecordPartitioner(kgo.ManualPartitioner()))
	}
	r.down = func() { r.kafka.Close(); wire.lead("", ""); cluster.Close() }
	r.send = func(body string) {
		sure(r.kafka.ProduceSync(ctx, &kgo.Record{Topic: "in", Value: []byte(body)}).FirstErr())
	}
	r.left = func() (left int) {
		for _, partition := range cluster.PartitionInfos("in") {
			left += int(partition.HighWatermark)
		}
		req := kmsg.NewPtrOffsetFetchRequest()
		req.Group = "g"
		for _, topic := range must(req.RequestWith(ctx, r.kafka)).Topics {
			for _, partition := range topic.Partitions {
				left -= max(int(partition.Offset), 0)
			}
		}
		return left
	}
	first := func(topic string) *kgo.Record {
		reader := client(kgo.ConsumeTopics(topic))
		defer reader.Close()
		ctx, cancel := context.WithTimeout(ctx, deadline)
		defer cancel()
		if records := reader.PollRecords(ctx, 1).Records(); len(records) > 0 {
			return records[0]
		}
		return &kgo.Record{}
	}
	r.first = func(topic string) string { return string(first(topic).Value) }
	r.header = func(topic, name string) string {
		for _, header := range first(topic).Headers {
			if header.Key == name {
				return string(header.Value)
			}
		}
		return ""
	}
	r.up()
	t.Cleanup(r.down)
	return r
}

func valkeyRig(t *testing.T) *rig {
	valkey, wire, ctx := program(t, "valkey-server"), newWire(t), context.Background()
	store := must(os.MkdirTemp("", "valkey")) // a test's own folder is too long for a socket
	t.Cleanup(func() { _ = os.RemoveAll(store) })
	socket := filepath.Join(store, "socket")
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket, Password: password, ReadTimeout: deadline})
	t.Cleanup(func() { client.Close() })
	var stop func()
	r := &rig{
		kind: typeRedis, passwordKey: "REDIS_PASSWORD", in: "in", out: "out", errors: "errors",
		settings: map[string]string{"address": wire.Addr().String(), "passwordFromEnv": "REDIS_PASSWORD", "listLength": "10"},
		up: func() {
			stop = launch(t, exec.Command(valkey, "--port", "0", "--unixsocket", socket, "--dir", store, "--requirepass", password, "--appendonly", "yes", "--appendfsync", "no"))
			eventually(t, "Valkey's socket", func() bool { _, err := os.Stat(socket); return err == nil })
			eventually(t, "Valkey", func() bool { return client.LLen(ctx, "in").Err() == nil })
			wire.lead("unix", socket)
		},
		down: func() { wire.lead("", ""); stop(); _ = os.Remove(socket) },
		send: func(body string) { sure(client.RPush(ctx, "in", body).Err()) },
		left: func() int {
			return must(client.Eval(ctx, "return redis.call('llen', KEYS[1]) + redis.call('llen', KEYS[2])", []string{"in", "in:lodge_acme_orders"}).Int())
		},
		first: func(topic string) string { return client.LIndex(ctx, topic, 0).Val() },
	}
	t.Cleanup(r.down)
	r.up()
	return r
}

// startRabbitMQ returns the maker of rigs on one server, which takes seconds to start. So down only cuts the wire.
func startRabbitMQ(t *testing.T) func(*testing.T) *rig {
	rabbit, epmd, home := program(t, "rabbitmq-server"), program(t, "epmd"), t.TempDir()
	address, epmdPort := "127.0.0.1:"+freePort(), freePort()
	config := fmt.Sprintf("listeners.tcp.1 = %s\ndefault_user = app\ndefault_pass = %s\ndistribution.listener.interface = 127.0.0.1\n", address, password)
	sure(os.WriteFile(filepath.Join(home, "rabbitmq.conf"), []byte(config), 0o600))
	sure(os.WriteFile(filepath.Join(home, "plugins"), []byte("[].\n"), 0o600))
	output := must(os.Create(filepath.Join(home, "output")))
	t.Cleanup(func() {
		if output.Close(); t.Failed() {
			t.Logf("RabbitMQ said:\n%s", must(os.ReadFile(output.Name())))
		}
	})
	t.Cleanup(launch(t, exec.Command(epmd, "-address", "127.0.0.1", "-port", epmdPort)))
	cmd := exec.Command(rabbit)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.Env = append(os.Environ(),
		"HOME="+home, "ERL_EPMD_PORT="+epmdPort, "ERL_EPMD_ADDRESS=127.0.0.1", "ERL_CRASH_DUMP_SECONDS=0",
		"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +S 1 +sbwt none +sbwtdcpu none +sbwtdio none",
		"RABBITMQ_NODENAME=lodge@localhost", "RABBITMQ_DIST_PORT="+freePort(), "RABBITMQ_MNESIA_BASE="+home, "RABBITMQ_LOG_BASE="+home,
		"RABBITMQ_CONFIG_FILE="+filepath.Join(home, "rabbitmq.conf"), "RABBITMQ_ENABLED_PLUGINS_FILE="+filepath.Join(home, "plugins"),
		"RABBITMQ_CONF_ENV_FILE="+filepath.Join(home, "none"),
	)
	t.Cleanup(launch(t, cmd))
	var conn *amqp.Connection
	eventually(t, "RabbitMQ", func() bool {
		var err error
		conn, err = amqp.Dial("amqp://app:" + password + "@" + address)
		return err == nil
	})
	t.Cleanup(func() { conn.Close() })

	return func(t *testing.T) *rig {
		wire, id, channel := newWire(t), rand.Text(), must(conn.Channel())
		r := &rig{
			kind: typeRabbitMQ, passwordKey: "password", in: id + "in", out: id + "out", errors: id + "errors",
			settings: map[string]string{"host": "amqp://app@" + wire.Addr().String() + "/", "queueName": "for-the-scaler", "concurrent": "1"},
			up:       func() { wire.lead("tcp", address) },
			down:     func() { wire.lead("", "") },
			first: func(topic string) string {
				delivery, _, err := channel.Get(topic, true)
				sure(err)
				return string(delivery.Body)
			},
		}
		for _, name := range []string{r.in, r.out, r.errors} {
			must(channel.QueueDeclare(name, true, false, false, false, nil))
		}
		sure(channel.Confirm(false))
		r.send = func(body string) {
			must(channel.PublishWithDeferredConfirm("", r.in, true, false, amqp.Publishing{Body: []byte(body)})).Wait()
		}
		// AMQP does not count what a consumer holds, so the count is true only while there is none.
		r.left = func() int {
			found := must(channel.QueueDeclarePassive(r.in, true, false, false, false, nil))
			return found.Messages + found.Consumers
		}
		r.up()
		return r
	}
}
