package places

// credentials lists, by name, where programs keep secrets. See [Map.locate] for the notation.
const credentials = `
ssh       ~/.ssh
git       ~/.git-credentials $XDG_CONFIG_HOME/git/credentials ~/.gitcookies ~/.gcm
gh        $XDG_CONFIG_HOME/gh $GH_CONFIG_DIR $XDG_CONFIG_HOME/hub $APPDATA/GitHub+CLI
glab      $XDG_CONFIG_HOME/glab-cli $GLAB_CONFIG_DIR
npm       ~/.npmrc $NPM_CONFIG_USERCONFIG $npm_config_userconfig ~/.yarnrc ~/.yarnrc.yml ~/.bunfig.toml
npm       $XDG_CONFIG_HOME/pnpm/rc ~/Library/Preferences/pnpm/rc
pypi      ~/.pypirc $XDG_CONFIG_HOME/pypoetry/auth.toml ~/Library/Application+Support/pypoetry/auth.toml
pypi      $XDG_DATA_HOME/uv/credentials
cargo     $CARGO_HOME/credentials $CARGO_HOME/credentials.toml
maven     ~/.m2/settings.xml ~/.m2/settings-security.xml
gradle    $GRADLE_USER_HOME/gradle.properties
gem       ~/.gem/credentials $XDG_DATA_HOME/gem/credentials ~/.bundle/config
composer  ~/.composer/auth.json $XDG_CONFIG_HOME/composer/auth.json
nuget     ~/.nuget/NuGet/NuGet.Config
docker    $DOCKER_CONFIG/config.json $DOCKER_CONFIG/contexts $DOCKER_CERT_PATH $REGISTRY_AUTH_FILE
docker    $XDG_CONFIG_HOME/containers/auth.json $XDG_RUNTIME_DIR/containers/auth.json
kube      ~/.kube $KUBECONFIG $XDG_CONFIG_HOME/helm/registry $XDG_CONFIG_HOME/helm/repositories.yaml
aws       ~/.aws $AWS_SHARED_CREDENTIALS_FILE $AWS_CONFIG_FILE ~/.s3cfg
gcloud    $XDG_CONFIG_HOME/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS $APPDATA/gcloud ~/.boto
azure     ~/.azure $AZURE_CONFIG_DIR
terraform ~/.terraformrc ~/.terraform.d/credentials.tfrc.json ~/.pulumi/credentials.json
hosting   ~/.fly/config.yml $XDG_CONFIG_HOME/doctl $XDG_CONFIG_HOME/netlify $XDG_CONFIG_HOME/.wrangler
hosting   $XDG_DATA_HOME/com.vercel.cli $XDG_CONFIG_HOME/rclone ~/.oci
vault     ~/.vault-token $XDG_CONFIG_HOME/sops/age $SOPS_AGE_KEY_FILE
database  ~/.pgpass $PGPASSFILE ~/.my.cnf ~/.mylogin.cnf
gpg       ~/.gnupg $GNUPGHOME
netrc     ~/.netrc ~/_netrc $NETRC ~/.authinfo
keyring   $XDG_DATA_HOME/keyrings $XDG_DATA_HOME/kwalletd ~/Library/Keychains ~/.password-store $PASSWORD_STORE_DIR
keyring   $XDG_CONFIG_HOME/op $XDG_CONFIG_HOME/1Password $XDG_CONFIG_HOME/Bitwarden+CLI ~/.pki
browsers  ~/.mozilla ~/.thunderbird $XDG_CONFIG_HOME/google-chrome $XDG_CONFIG_HOME/chromium
browsers  $XDG_CONFIG_HOME/BraveSoftware $XDG_CONFIG_HOME/microsoft-edge ~/snap/firefox ~/snap/chromium
browsers  ~/Library/Application+Support/Google/Chrome ~/Library/Application+Support/Firefox
browsers  ~/Library/Application+Support/BraveSoftware ~/Library/Application+Support/Microsoft+Edge
browsers  ~/Library/Safari ~/Library/Cookies $LOCALAPPDATA/Google/Chrome/User+Data $APPDATA/Mozilla
agents    ~/.claude/.credentials.json $CLAUDE_CONFIG_DIR/.credentials.json ~/.claude.json
agents    ~/.codex/auth.json $CODEX_HOME/auth.json ~/.gemini/oauth_creds.json ~/.gemini/.env
agents    $XDG_CONFIG_HOME/github-copilot $XDG_DATA_HOME/opencode/auth.json $XDG_DATA_HOME/crush/crush.json
agents    ~/.pi/agent/auth.json ~/.aider.conf.yml ~/.ollama/id_ed25519 $XDG_CACHE_HOME/huggingface/token
history   ~/.bash_history ~/.zsh_history ~/.sh_history $XDG_DATA_HOME/fish/fish_history $XDG_DATA_HOME/atuin
history   ~/.python_history ~/.node_repl_history ~/.psql_history ~/.mysql_history $HISTFILE
`

// agentSockets lists, by name, the sockets through which a process acts as the user.
const agentSockets = `
ssh     $SSH_AUTH_SOCK $XDG_RUNTIME_DIR/ssh-agent.socket $XDG_RUNTIME_DIR/openssh_agent $XDG_RUNTIME_DIR/keyring/ssh
ssh     $XDG_RUNTIME_DIR/gcr/ssh ~/.1password/agent.sock $XDG_RUNTIME_DIR/gnupg/S.gpg-agent.ssh
gpg     $XDG_RUNTIME_DIR/gnupg/S.gpg-agent $XDG_RUNTIME_DIR/gnupg/S.gpg-agent.extra $XDG_RUNTIME_DIR/gnupg/S.keyboxd
gpg     ~/.gnupg/S.gpg-agent $GNUPGHOME/S.gpg-agent
git     ~/.git-credential-cache/socket $XDG_CACHE_HOME/git/credential/socket $VSCODE_GIT_IPC_HANDLE
docker  $DOCKER_HOST /var/run/docker.sock /run/docker.sock $XDG_RUNTIME_DIR/docker.sock ~/.docker/run/docker.sock
docker  ~/.docker/desktop/docker.sock ~/.colima/default/docker.sock ~/.orbstack/run/docker.sock ~/.rd/docker.sock
podman  $CONTAINER_HOST /run/podman/podman.sock $XDG_RUNTIME_DIR/podman/podman.sock
dbus    $DBUS_SESSION_BUS_ADDRESS $XDG_RUNTIME_DIR/bus
system  /run/dbus/system_bus_socket /run/systemd/private $XDG_RUNTIME_DIR/systemd/private /run/snapd.socket
system  /run/containerd/containerd.sock /run/libvirt/libvirt-sock /var/lib/incus/unix.socket
system  /var/snap/lxd/common/lxd/unix.socket $XDG_RUNTIME_DIR/keyring/control $TMUX $VSCODE_IPC_HOOK_CLI
`

// Credentials returns, by name, the files and folders that hold the user's secrets.
func (m Map) Credentials() map[string][]string { return m.locateAll(credentials) }

// AgentSockets returns the sockets of programs that act for the user, such as
// ssh-agent and Docker.
func (m Map) AgentSockets() []string { return flatten(m.Agents()) }

// Agents returns the same sockets by name: ssh, gpg, git, docker, podman, dbus and system.
func (m Map) Agents() map[string][]string { return m.locateAll(agentSockets) }
