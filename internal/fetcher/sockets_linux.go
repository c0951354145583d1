package fetcher

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// The layout of sock_diag(7): a request is an inet_diag_req_v2, an answer an inet_diag_msg.
const (
	diagByFamily = 20

	diagRequestSize   = 56
	diagRequestStates = 4
	diagRequestPort   = 8

	diagAnswerSize  = 72
	diagAnswerPort  = 4
	diagAnswerInode = 68

	// diagBufferSize is the most that the kernel sends at once to a reader that offers no more.
	diagBufferSize = 8 << 10
)

// findSockets lists the pod's TCP sockets that have a local port and a state.
//
// Reading /proc/net/tcp walks the whole node's table of connections, which costs
// milliseconds each time, so that is only for kernels and sandboxes without sock_diag.
func findSockets(port int, state socketState) (found []socketID, known bool) {
	if found, err := askKernel(port, state); err == nil {
		return found, true
	}
	return readTables(port, state)
}

func askKernel(port int, state socketState) ([]socketID, error) {
	fd, err := syscall.Socket(syscall.AF_NETLINK, syscall.SOCK_RAW|syscall.SOCK_CLOEXEC, syscall.NETLINK_INET_DIAG)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(fd)
	var found []socketID
	buffer := make([]byte, diagBufferSize)
	for _, family := range []byte{syscall.AF_INET, syscall.AF_INET6} {
		if err := syscall.Sendto(fd, diagRequest(family, port, state), 0, &syscall.SockaddrNetlink{Family: syscall.AF_NETLINK}); err != nil {
			return nil, err
		}
		if found, err = readAnswers(fd, buffer, port, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func diagRequest(family byte, port int, state socketState) []byte {
	message := make([]byte, syscall.NLMSG_HDRLEN+diagRequestSize)
	binary.NativeEndian.PutUint32(message, uint32(len(message)))
	binary.NativeEndian.PutUint16(message[4:], diagByFamily)
	binary.NativeEndian.PutUint16(message[6:], syscall.NLM_F_REQUEST|syscall.NLM_F_DUMP)
	request := message[syscall.NLMSG_HDRLEN:]
	request[0], request[1] = family, syscall.IPPROTO_TCP
	binary.NativeEndian.PutUint32(request[diagRequestStates:], 1<<state)
	binary.BigEndian.PutUint16(request[diagRequestPort:], uint16(port))
	return message
}

func readAnswers(fd int, buffer []byte, port int, found []socketID) ([]socketID, error) {
	for {
		n, _, err := syscall.Recvfrom(fd, buffer, 0)
		if err != nil {
			return nil, err
		}
		answers, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			switch data := answer.Data; {
			case answer.Header.Type == syscall.NLMSG_DONE && len(data) >= 4 && binary.NativeEndian.Uint32(data) == 0:
				return found, nil
			case answer.Header.Type != diagByFamily || len(data) < diagAnswerSize:
				return nil, errors.ErrUnsupported
			case int(binary.BigEndian.Uint16(data[diagAnswerPort:])) == port:
				found = append(found, socketID(strconv.FormatUint(uint64(binary.NativeEndian.Uint32(data[diagAnswerInode:])), 10)))
			}
		}
	}
}

func readTables(port int, state socketState) (found []socketID, known bool) {
	wantPort, wantState := fmt.Sprintf(":%04X", port), fmt.Sprintf("%02X", state)
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, err := os.Open(name)
		if err != nil {
			continue
		}
		known = true
		for lines := bufio.NewScanner(table); lines.Scan(); {
			// sl local_address rem_address st tx:rx timer retransmits uid timeout inode
			if f := strings.Fields(lines.Text()); len(f) > 9 && strings.HasSuffix(f[1], wantPort) && f[3] == wantState {
				found = append(found, socketID(f[9]))
			}
		}
		table.Close()
	}
	return found, known
}
