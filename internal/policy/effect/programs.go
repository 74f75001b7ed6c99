package effect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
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
	remote    = "acts on a remote service"
)

var habits = []habit{
	{"npm pnpm yarn bun", `install i in ci add update up upgrade create init/* dlx audit outdated view info search dedupe
		install-test it fetch`, installs, "npm"},
	{"yarn", "-", installs, "npm"},
	{"npm pnpm yarn bun", "publish unpublish deprecate login adduser owner token dist-tag access whoami npm", publishes, "npm"},
	{"pip pipx pipenv poetry pdm conda mamba micromamba", "install download wheel add update upgrade sync lock create env/create", installs, "netrc pypi"},
	{"uv", "add sync lock pip/install pip/sync pip/compile tool python/install", installs, "netrc pypi"},
	{"uvx", "", installs, "netrc pypi"},
	{"pipx", "run", installs, "netrc pypi"},
	{"twine uv poetry hatch flit pdm", "upload publish", publishes, "pypi"},
	{"go", "get mod/download mod/tidy mod/vendor install/*@ run/*@", installs, "netrc"},
	{"cargo", "install add fetch update search vendor", installs, "cargo"},
	{"cargo", "publish login yank owner", publishes, "cargo"},
	{"gem bundle", "install update add fetch push yank", installs, "gem"},
	{"bundle", "-", installs, "gem"},
	{"composer", "install update require create-project", installs, "composer"},
	{"dotnet", "restore add/package tool/install nuget", installs, "nuget"},
	{"mvn mvnw", "deploy release:* dependency:*", publishes, "maven"},
	{"gradle gradlew", "publish", publishes, "gradle"},
	{"deno mix rustup playwright pre-commit", "install add deps.get update toolchain target component autoupdate", installs, ""},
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

// runners start a program of the project. The words after the verb are that command.
var runners = []habit{
	{names: "uv poetry pipenv pdm hatch conda micromamba", verbs: "run"},
	{names: "bundle pnpm yarn npm direnv mise", verbs: "exec"},
}

// other handles every program that is not known by what it does to files.
func (c *call) other() {
	if len(c.args) == 1 && argv.List("--version -version").Has(c.args[0]) && toolchains.Has(c.name) ||
		c.name == "go" && slices.Equal(c.args, []string{"version"}) {
		c.ReadOnly = true
		return
	}
	c.mention(Mention, c.args)
	c.kindOfProgram()
	if i := slices.IndexFunc(habits, c.has); i >= 0 && !c.staysLocal(habits[i]) {
		h := habits[i]
		c.Risk, c.Trusted, c.Signs = h.risk, h.trusted, h.trusted != ""
	} else if !argv.Bounded(c.args[:min(1, len(c.args))]...) && c.hasHabits() {
		c.unreadable("has a subcommand that is known only at run time")
	}
	switch {
	case argv.List("npx bunx pnpx").Has(c.name):
		c.npx()
	case slices.ContainsFunc(runners, c.has):
		rest := argv.Lead(argv.Verbs(c.args)[0][1:], "-n -p --with --python --project --group --extra").Operands
		c.Runs = append(c.Runs, argv.Join(rest))
		c.Kind = slices.Concat(c.Plain[:len(c.Plain)-len(rest)], rest[:min(1, len(rest))])
		if len(rest) == 0 || isInterpreter(argv.Program(rest[0])) {
			c.Kind = nil
		}
	case c.name == "ssh" || c.name == "scp" || c.name == "sftp":
		// These flags can name a local command, which would run with the keys in reach.
		c.Signs = !argv.Parse(c.args, "-o -F -S").Has("-F -S") && !strings.Contains(strings.ToLower(strings.Join(c.args, " ")), "command")
	}
}

const toolchains argv.List = "node npm python python3 ruby perl php java javac rustc cargo gcc g++ clang make cmake docker pip uv"

func (c *call) has(h habit) bool {
	if !h.names.Has(strings.TrimRight(c.name, "0123456789.")) && !h.names.Has(c.name) {
		return false
	}
	tails := argv.Verbs(c.args)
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

// staysLocal reports whether a flag keeps a command from its habit.
func (c *call) staysLocal(h habit) bool {
	return h.risk == installs && slices.ContainsFunc(c.args, argv.List("--offline --no-index").Has) ||
		len(c.args) == 1 && argv.List("--help --version").Has(c.args[0])
}

// kindOfProgram sets Kind for a program that may have subcommands.
func (c *call) kindOfProgram() {
	const (
		anything argv.List = "sudo doas pkexec run0 su runuser env exec eval let source . time nohup setsid watch xargs parallel flock ssh"
		nested   argv.List = "gh glab aws az gcloud"
		groups   argv.List = "run compose mod pip tool container image"
	)
	switch {
	case anything.Has(c.name), len(c.Plain) > 1 && argv.IsFlag(c.Plain[1]) && c.hasHabits():
	case nested.Has(c.name), len(c.args) > 0 && groups.Has(c.args[0]):
		c.kindOf(2)
	default:
		c.kindOf(1)
	}
}

// npx is ordinary for a program that the project has installed, and downloads any other.
func (c *call) npx() {
	o := argv.Lead(c.args, "-p -c --package --call")
	c.Runs = append(o.Values("-c --call"), argv.Join(o.Operands))
	if c.Kind = nil; len(o.Operands) > 0 && !isInterpreter(argv.Program(o.Operands[0])) {
		c.Kind = c.Plain[:len(c.Plain)-len(o.Operands)+1]
	}
	for dir := c.Dir; !o.Has("-p --package"); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "node_modules", ".bin", o.Operand(0))); err == nil {
			return
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if !o.Has("--no-install --offline") {
		c.Risk = installs
	}
}

// tenon handles Tenon's own command line, through which a model could widen its own rights.
func (c *call) tenon() {
	const guarded argv.List = "policy/trust policy/revoke settings/set settings/unset settings/key"
	c.other()
	for _, tail := range argv.Verbs(c.args) {
		for _, rest := range argv.Verbs(tail[1:]) {
			if guarded.Has(tail[0] + "/" + rest[0]) {
				c.Floor = "changes Tenon's own rules, approvals, keys or trust"
			}
		}
	}
	if argv.MayHave(c.args, "-y --yes --sandbox --trust-project --trust-hooks") {
		c.grave("may start Tenon with wider rights")
	}
}
