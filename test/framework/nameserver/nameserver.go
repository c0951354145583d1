// Package nameserver is a DNS server on loopback for tests. It answers from its own records, and asks no other server.
package nameserver

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/miekg/dns"
)

// maxAliases ends a loop of CNAME records.
const maxAliases = 8

// Server holds records for any name.
type Server struct {
	// Address is its ADDRESS:PORT, for UDP.
	Address string

	server *dns.Server

	mu      sync.Mutex
	records map[string][]dns.RR
	failing map[string]bool
	asked   map[string]int
}

// Start returns a server without records.
func Start() (*Server, error) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start a DNS server: %w", err)
	}
	s := &Server{Address: conn.LocalAddr().String(), records: map[string][]dns.RR{}, failing: map[string]bool{}, asked: map[string]int{}}
	started, ended := make(chan struct{}), make(chan error, 1)
	s.server = &dns.Server{PacketConn: conn, Handler: dns.HandlerFunc(s.answer), NotifyStartedFunc: func() { close(started) }}
	go func() { ended <- s.server.ActivateAndServe() }()
	select {
	case <-started:
		return s, nil
	case err := <-ended:
		return nil, fmt.Errorf("start a DNS server: %w", err)
	}
}

// Close stops the server.
func (s *Server) Close() { _ = s.server.Shutdown() }

// Set replaces a name's records of one type, such as "TXT" or "A". Without values it removes them.
func (s *Server) Set(t testing.TB, recordType, name string, values ...string) {
	t.Helper()
	name = dns.CanonicalName(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[name] = slices.DeleteFunc(s.records[name], func(old dns.RR) bool { return old.Header().Rrtype == dns.StringToType[recordType] })
	for _, value := range values {
		if recordType == "TXT" {
			value = `"` + strings.ReplaceAll(value, `"`, `\"`) + `"`
		}
		record, err := dns.NewRR(fmt.Sprintf("%s 0 IN %s %s", name, recordType, value))
		if err != nil {
			t.Fatal(err)
		}
		s.records[name] = append(s.records[name], record)
	}
}

// Fail makes questions about a name fail, or work again.
func (s *Server) Fail(name string, fail bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failing[dns.CanonicalName(name)] = fail
}

// Asked returns how many questions there have been about a name.
func (s *Server) Asked(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked[dns.CanonicalName(name)]
}

// answer follows aliases, as a resolver does.
func (s *Server) answer(w dns.ResponseWriter, request *dns.Msg) {
	reply := new(dns.Msg).SetReply(request)
	reply.Authoritative, reply.RecursionAvailable = true, true
	question := request.Question[0] // the library has refused a request without one
	name := dns.CanonicalName(question.Name)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked[name]++
	switch {
	case s.failing[name]:
		reply.Rcode, name = dns.RcodeServerFailure, ""
	case len(s.records[name]) == 0:
		reply.Rcode = dns.RcodeNameError
	}
	for range maxAliases {
		records := s.records[name]
		name = ""
		for _, record := range records {
			alias, isAlias := record.(*dns.CNAME)
			if isAlias {
				name = alias.Target
			}
			if isAlias || record.Header().Rrtype == question.Qtype {
				reply.Answer = append(reply.Answer, record)
			}
		}
	}
	_ = w.WriteMsg(reply) // the asker asks again
}
