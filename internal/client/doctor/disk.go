package doctor

import (
	"regexp"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	fullDiskRemedy = "A disk is full. Free space on the pod's node, or for lodge-dev on the disk of its `--dir`, and then deploy or call again. " +
		"If the function has filled a volume of its own, make it write less."
	fullDiskAdvice = "A disk is full. Unless the function itself writes a lot, this is not yours to mend: send this message to your provider."
)

// noSpace matches how Go, Node, Python and the shell report a full disk.
var noSpace = regexp.MustCompile(`(?i)no space left on device|disk quota exceeded|\bENOSPC\b`)

// blamesDisk reports a fault whose reason points at the code, while its cause is a full disk. Storage has remedies of its own.
func blamesDisk(reason, message string) bool {
	return reason != "" && reason != lodgev1.ReasonStorageFull && noSpace.MatchString(message)
}

// AdviseOn is [Advise] for a reason that comes with a message.
func AdviseOn(reason, message string) string {
	if blamesDisk(reason, message) {
		return fullDiskAdvice
	}
	return Advise(reason)
}
