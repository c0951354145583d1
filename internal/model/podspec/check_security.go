package podspec

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (f *findings) podSecurity(security *corev1.PodSecurityContext, restricted bool) {
	if security == nil {
		return
	}
	path := field.NewPath("securityContext")
	f.only(path, security, "runAsUser", "runAsGroup", "runAsNonRoot", "supplementalGroups", "supplementalGroupsPolicy",
		"fsGroup", "fsGroupChangePolicy", "seccompProfile", "appArmorProfile")
	f.profiles(path, security.SeccompProfile, security.AppArmorProfile)
	if restricted {
		f.nonRoot(path, security.RunAsUser, security.RunAsNonRoot)
	}
}

func (f *findings) containerSecurity(path *field.Path, security *corev1.SecurityContext, restricted bool) {
	if security == nil {
		return
	}
	f.only(path, security, "runAsUser", "runAsGroup", "runAsNonRoot", "readOnlyRootFilesystem",
		// These are allowed only with the values below.
		"privileged", "allowPrivilegeEscalation", "procMount", "capabilities", "seccompProfile", "appArmorProfile")
	f.refuseIf(isTrue(security.Privileged), path.Child("privileged"))
	f.refuseIf(isTrue(security.AllowPrivilegeEscalation), path.Child("allowPrivilegeEscalation"))
	f.refuseIf(security.ProcMount != nil && *security.ProcMount != corev1.DefaultProcMount, path.Child("procMount"))
	if security.Capabilities != nil {
		for _, capability := range security.Capabilities.Add {
			f.refuseIf(capability != "NET_BIND_SERVICE", path.Child("capabilities", "add").Key(string(capability)))
		}
	}
	f.profiles(path, security.SeccompProfile, security.AppArmorProfile)
	if restricted {
		f.nonRoot(path, security.RunAsUser, security.RunAsNonRoot)
	}
}

// profiles refuses even a node's own, since nothing says that those are stricter.
func (f *findings) profiles(path *field.Path, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil && seccomp.Type != corev1.SeccompProfileTypeRuntimeDefault {
		f.add(path.Child("seccompProfile", "type"), "must be RuntimeDefault")
	}
	if appArmor != nil && appArmor.Type != corev1.AppArmorProfileTypeRuntimeDefault {
		f.add(path.Child("appArmorProfile", "type"), "must be RuntimeDefault")
	}
}

func (f *findings) nonRoot(path *field.Path, user *int64, nonRoot *bool) {
	const why = "asks for root, which the plan's Pod Security level, restricted, does not allow"
	if user != nil && *user == 0 {
		f.add(path.Child("runAsUser"), why)
	}
	if nonRoot != nil && !*nonRoot {
		f.add(path.Child("runAsNonRoot"), why)
	}
}
