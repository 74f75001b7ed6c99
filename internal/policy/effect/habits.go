package effect

import (
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/policy/script"
)

// A habit is something risky that programs do, always or with certain subcommands.
type habit struct {
	names argv.List
	// verbs are the subcommands, with a / between two words. A - stands for none.
	verbs argv.List
	risk  string
	// trusted are the credentials that it needs.
	trusted argv.List
}

const (
	installs  = "installs packages from the network"
	publishes = "publishes or signs in to a registry"
	system    = "changes the machine beyond the workspace"
	// mayFetch is no risk: like a build, the command works from its cache if it can.
	mayFetch = ""
	remote   = "acts on a remote service"
)

var habits = []habit{
	{"npm pnpm yarn bun", `install i in ci add update up upgrade create init/* dlx audit outdated view info search dedupe
		install-test it fetch global`, installs, "npm"},
	{"yarn", "-", installs, "npm"},
	{"npm pnpm yarn bun", "publish unpublish deprecate login adduser owner token dist-tag access whoami npm", publishes, "npm"},
	{"pip pipx pipenv poetry pdm conda mamba micromamba", "install download wheel add update upgrade sync lock create env/create", installs, "netrc pypi"},
	{"uv", "add sync lock pip/install pip/sync pip/compile tool/install tool/run tool/upgrade python/install", installs, "netrc pypi"},
	{"uvx", "", installs, "netrc pypi"},
	{"pipx", "run", installs, "netrc pypi"},
	{"twine uv poetry hatch flit pdm", "upload publish", publishes, "pypi"},
	{"go", "get mod/download install/*@ run/*@", installs, "netrc"},
	{"go", "mod/tidy mod/vendor", mayFetch, "netrc"},
	{"cargo", "install add fetch update search vendor", installs, "cargo"},
	{"cargo", "publish login yank owner", publishes, "cargo"},
	{"gem bundle", "install update add fetch push yank", installs, "gem"},
	{"bundle", "-", installs, "gem"},
	{"composer", "install update require create-project", installs, "composer"},
	{"dotnet", "restore add/package tool/install nuget", installs, "nuget"},
	{"mvn mvnw", "deploy release:*", publishes, "maven"},
	{"mvn mvnw", "dependency:get dependency:go-offline dependency:resolve", installs, "maven"},
	{"mvn mvnw", "dependency:*", mayFetch, "maven"},
	{"gradle gradlew", "publish", publishes, "gradle"},
	{"deno mix playwright pre-commit", "install add deps.get autoupdate", installs, ""},
	{"rustup nvm pyenv asdf sdk", "install update default */install */add", installs, ""},
	{"apt apt-get dnf yum zypper apk brew port snap flatpak choco winget nix-env", `install reinstall add update upgrade remove
		uninstall purge autoremove del dist-upgrade tap services`, system, ""},
	{"pacman shutdown reboot halt poweroff mount umount crontab at systemctl service launchctl iptables nft ufw sysctl", "", system, ""},
	{"useradd userdel usermod passwd chsh modprobe insmod swapoff chroot nsenter osascript defaults reg", "", system, ""},
	{"sudo doas pkexec run0 su runuser", "", "runs as another user", ""},
	{"security secret-tool pass op ssh-add", "", "reads secrets", ""},
	{"docker docker-compose", "", "controls containers, which run outside the sandbox", "docker"},
	{"podman podman-compose nerdctl", "", "controls containers, which run outside the sandbox", "docker podman"},
	{"ssh scp sftp mosh ssh-copy-id ansible ansible-playbook", "", network, "ssh"},
	{"ftp lftp socat dig nslookup host whois nmap traceroute aria2c ngrok cloudflared sendmail mail", "", network, ""},
	{"gh", "", remote, "gh git ssh"},
	{"glab", "", remote, "glab git ssh"},
	{"kubectl helm oc", "", remote, "kube"},
	{"aws sam cdk eksctl", "", remote, "aws"},
	{"gcloud gsutil bq", "", remote, "gcloud"},
	{"az", "", remote, "azure"},
	{"vault", "", remote, "vault"},
	{"fly flyctl doctl netlify vercel wrangler heroku firebase rclone", "", remote, "hosting"},
	{"terraform tofu pulumi", "init plan apply destroy import refresh state up preview login", remote, "terraform"},
}

func (c *call) has(h habit) bool {
	if !h.names.Has(strings.TrimRight(c.name, "0123456789.")) && !h.names.Has(c.name) {
		return false
	}
	// A project's script may well be called host or service.
	if first := c.command.Args[0]; h.verbs+h.trusted == "" && strings.Contains(first, "/") && !script.LeavesFolder(first) {
		return false
	}
	tails := argv.Verbs(c.args)
	switch {
	case argv.List("mvn mvnw gradle gradlew").Has(c.name): // any argument may be a goal, as in clean :lib:publish
		return slices.ContainsFunc(c.args, func(goal string) bool {
			return h.verbs.Matches(goal) || h.verbs.Has(goal[strings.LastIndex(goal, ":")+1:])
		})
	case c.name == "yarn" && len(c.args) > 2 && c.args[0] == "workspace":
		tails = argv.Verbs(c.args[2:])
	}
	if h.verbs == "" || len(tails) == 0 && h.verbs.Has("-") {
		return true
	}
	return slices.ContainsFunc(tails, func(tail []string) bool {
		next := argv.Parse(tail[1:], "").Operand(0)
		if at := strings.LastIndex(next, "@"); at > 0 {
			next = next[:at+1]
		}
		return h.verbs.Matches(tail[0]) || next != "" && h.verbs.Matches(tail[0]+"/"+next)
	})
}

func (c *call) hasHabits() bool {
	return slices.ContainsFunc(habits, func(h habit) bool { return h.names.Has(c.name) })
}

// staysLocal reports whether its arguments keep a command from its habit.
func (c *call) staysLocal(h habit) bool {
	return h.risk == installs && slices.ContainsFunc(c.args, argv.List("--offline --no-index").Has) ||
		len(c.args) == 1 && argv.List("--help --version").Has(c.args[0]) ||
		len(c.args) > 0 && argv.List("yarn/-v docker/-v helm/lint helm/template").Has(c.name+"/"+c.args[0])
}
