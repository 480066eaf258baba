# NOT RUN on a cluster, only rendered. Try it with two learners before a class depends on it.
#
# Values for the jupyterhub/jupyterhub Helm chart, for a camp that outgrows one server. The cluster
# needs Ascend's device plugin and container runtime. See docs/workshops.md.
hub:
  config:
    JupyterHub:
      authenticator_class: nativeauthenticator.NativeAuthenticator
    Authenticator:
      # Sign this name up yourself before you give out the address.
      admin_users: [instructor]
      allow_all: true
    NativeAuthenticator:
      # Learners choose a password, and can log in once the instructor has approved them.
      open_signup: false
      minimum_password_length: 10

proxy:
  https:
    enabled: true
    hosts: [hub.example.org]
    type: secret
    secret:
      name: npulab-hub-tls

singleuser:
  # Built from this repository's Dockerfile, with the `hub` extra installed.
  image:
    name: registry.example.org/npulab
    tag: cpu
  cmd:
    - /bin/bash
    - -lc
    - mkdir -p "$HOME/npulab"; cd "$HOME/npulab"; npulab init .; exec jupyterhub-singleuser "$@"
    - npulab-server
    - --ServerApp.terminado_settings=shell_command=/bin/bash
  defaultUrl: /lab
  extraEnv:
    HOME: /home/jovyan
    NPULAB_LANG: en
    OMP_NUM_THREADS: "2"
  storage:
    capacity: 5Gi
    homeMountPath: /home/jovyan
  cpu: {guarantee: 1, limit: 2}
  memory: {guarantee: 2G, limit: 6G}
  profileList:
    - display_name: No board (estimated times)
      default: true
    # The plugin gives a pod a whole device, so the scheduler hands out the turns.
    - display_name: One Ascend 910B (measured times)
      kubespawner_override:
        image: registry.example.org/npulab:npu
        extra_resource_limits: {huawei.com/Ascend910: "1"}
        # The group that may open the devices: `stat -c %g /dev/davinci0` on a node.
        supplemental_gids: [1000]
        mem_limit: 16G
  # With every board taken, a server waits this long for one.
  startTimeout: 900

# An idle notebook must not keep a board.
cull:
  enabled: true
  timeout: 1200
  every: 120
