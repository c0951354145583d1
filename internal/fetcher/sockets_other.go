//go:build !linux

package fetcher

// findSockets knows nothing on the other systems that lodge-dev runs on.
func findSockets(int, socketState) (found []socketID, known bool) { return nil, false }
