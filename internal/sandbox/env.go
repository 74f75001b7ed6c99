package sandbox

import (
	"slices"
	"strings"
)

// markVariable lets a process be found after it has left its process group.
const markVariable = "TENON_JOB"

// unattended keeps programs from waiting for a person. An editor fails, so that
// nothing takes an unedited text for a choice; git's accepts its default message.
var unattended = []string{
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "AWS_PAGER=", "SYSTEMD_PAGER=cat",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=false",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never", "SUDO_ASKPASS=",
	"DEBIAN_FRONTEND=noninteractive", "TERM=dumb", "NO_COLOR=1", "PYTHONUNBUFFERED=1",
}

// startupVariables would make the shell run or redefine things before the command.
var startupVariables = []string{"BASH_ENV", "CDPATH", "SHELLOPTS", "BASHOPTS"}

// CleanEnv returns the environment for commands: env without the named secret
// variables or any copy of their values, and with pagers, editors and prompts off.
func CleanEnv(env, secrets []string) []string {
	const shortestKey = 12 // a placeholder such as "none" is no secret, and occurs anywhere
	var values []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(secrets, name) && len(value) >= shortestKey {
			values = append(values, value)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(secrets, name) || slices.Contains(startupVariables, name) ||
			slices.ContainsFunc(values, func(key string) bool { return strings.Contains(value, key) })
	})
	return append(kept, unattended...)
}
