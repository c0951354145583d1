package fetcherapi

import (
	"strconv"
	"strings"
)

// MapPort returns the real port of a container port, given a map such as
// "8888=41231,8000=41232" from lodge-dev's node. It is false if the map has none.
func MapPort(ports string, port int) (int, bool) {
	for pair := range strings.SplitSeq(ports, ",") {
		if to, ok := strings.CutPrefix(pair, strconv.Itoa(port)+"="); ok {
			mapped, err := strconv.ParseUint(to, 10, 16)
			return int(mapped), err == nil
		}
	}
	return 0, false
}
