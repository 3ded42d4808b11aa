package native

import (
	"slices"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// forbiddenCalls reach into other processes, change mounts or namespaces, or open up parts
// of the kernel that no test needs.
var forbiddenCalls = []string{
	"ptrace", "process_vm_readv", "process_vm_writev", "process_madvise", "pidfd_getfd", "kcmp",
	"mount", "umount", "umount2", "pivot_root", "chroot", "mount_setattr", "move_mount", "open_tree",
	"fsopen", "fsconfig", "fsmount", "fspick", "name_to_handle_at", "open_by_handle_at",
	"unshare", "setns",
	"add_key", "keyctl", "request_key",
	"bpf", "perf_event_open", "userfaultfd", "fanotify_init", "syslog", "modify_ldt", "personality",
	"init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load", "reboot",
	"swapon", "swapoff", "acct", "quotactl", "quotactl_fd", "iopl", "ioperm", "uselib", "vhangup",
	"settimeofday", "clock_settime",
}

// absentCalls fail as on an old kernel, so that programs fall back to calls whose arguments a filter can read.
var absentCalls = []string{"clone3", "io_uring_setup", "io_uring_enter", "io_uring_register"}

// uncountedCalls hold memory that belongs to no process, where the watchdog would miss it.
var uncountedCalls = []string{"memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"}

const failAsAbsent = seccomp.ActionErrno | seccomp.Action(unix.ENOSYS)

func loadFilters(p plan) error {
	cpu, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	known := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			_, exists := cpu.SyscallNames[name]
			return !exists
		})
	}
	missing := absentCalls
	if p.Cgroups == 0 {
		missing = slices.Concat(absentCalls, uncountedCalls)
	}
	byName := []seccomp.SyscallGroup{
		{Action: seccomp.ActionErrno, Names: known(forbiddenCalls)},
		{Action: failAsAbsent, Names: known(missing)},
	}
	newNamespace := forbidWhen("clone", seccomp.BitsSet, namespaces|unix.CLONE_NEWCGROUP)
	// Some of the rarer socket families, such as vsock, reach past a network namespace.
	rareSocket := forbidWhen("socket", seccomp.GreaterThan, unix.AF_NETLINK)

	// A rule on an argument must be the last of its filter, because the code that the library generates
	// overwrites the call's number with the argument. Hence two filters.
	if err := loadFilter(cpu, append(byName, newNamespace)); err != nil {
		return err
	}
	return loadFilter(cpu, []seccomp.SyscallGroup{rareSocket})
}

// forbidWhen forbids a call by its first argument.
func forbidWhen(name string, test seccomp.Operation, value uint64) seccomp.SyscallGroup {
	return seccomp.SyscallGroup{
		Action: seccomp.ActionErrno,
		NamesWithCondtions: []seccomp.NameWithConditions{
			{Name: name, Conditions: seccomp.ArgumentConditions{{Argument: 0, Operation: test, Value: value}}},
		},
	}
}

func loadFilter(cpu *arch.Info, groups []seccomp.SyscallGroup) error {
	policy := seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: groups}
	rules, err := policy.Assemble()
	if err != nil {
		return err
	}
	// The library would allow every call made in another architecture's numbering.
	const architectureOffset = 4
	ownArchitectureOnly := []bpf.Instruction{
		bpf.LoadAbsolute{Off: architectureOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(cpu.ID), SkipTrue: 1},
		bpf.RetConstant{Val: uint32(failAsAbsent)},
	}
	assembled, err := bpf.Assemble(append(ownArchitectureOnly, rules...))
	if err != nil {
		return err
	}
	filter := make([]unix.SockFilter, len(assembled))
	for i, instruction := range assembled {
		filter[i] = unix.SockFilter{Code: instruction.Op, Jt: instruction.Jt, Jf: instruction.Jf, K: instruction.K}
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
