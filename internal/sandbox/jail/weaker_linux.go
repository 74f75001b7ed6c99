package jail

import "math"

// A weakness is there until the kernel has the Landlock version that mends it.
type weakness struct {
	until abi
	text  string
}

const always abi = math.MaxInt

func weaknesses(version abi, all []weakness) []string {
	var texts []string
	for _, w := range all {
		if version < w.until {
			texts = append(texts, w.text)
		}
	}
	if auditArch() == 0 {
		texts = append(texts, "System calls are not filtered on this processor, so what rests on seccomp is open.")
	}
	return texts
}

func bubblewrapWeaknesses(version abi) []string {
	return weaknesses(version, []weakness{
		{abiScopes, "At the workspace level, the host's abstract Unix sockets, such as X11's, can be reached."},
		{abiScopes, "Through /proc, a command can reach the Unix sockets that a running job can. It cannot signal a job from before a credential or a protected file was made."},
		{abiUnix, "A Unix socket outside /run is hidden only from the commands that start after it does."},
	})
}

func landlockWeaknesses(version abi) []string {
	return weaknesses(version, []weakness{
		{always, "Git's hooks and config, and the project's Tenon settings, can be written; they are restored after each command."},
		{always, "Strict has no private loopback. It blocks UDP, and so DNS, but TCP to ports from 1024 up is open at any address, except for those on which the host listened at the start."},
		{abiTCP, "Strict cannot limit TCP at all."},
		{abiUnix, "The host's Unix sockets, such as Docker's, ssh-agent's and Tenon's own, can be reached. Only while such an agent runs does strict close them, by allowing no Unix socket unless one is granted."},
		{abiScopes, "The host's abstract Unix sockets can be reached, and the user's other processes can be signalled."},
		{abiTruncate, "Files outside the project can be truncated."},
		{abiRefer, "No file can be renamed or linked into another folder, which some builds need."},
		{always, "The modes, owners and times of files outside the project can be changed, the names in hidden folders listed, and the user's terminals opened."},
		{always, "Nothing can be made or removed directly in a writable folder that holds the home folder, a credential or Tenon's own files."},
		{always, "While a job runs, what the user adds directly to the home folder, or to another that holds a credential, cannot be read."},
		{always, "A process that leaves its group and clears its environment can outlive Tenon."},
	})
}
