image:
  # Build the Dockerfile and push it where every node can pull it. Model pods use it too.
  repository: ""
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets to pull it with. Each must exist in this namespace and in every model's.
  pullSecrets: []

# The way out to hosted APIs, judges, notifications and the archive. A change here restarts model pods.
egress:
  # Such as http://proxy.example.com:3128. It shows in each pod's spec, so keep passwords out of it.
  proxy: ""
  # Hosts to reach directly, besides loopback and names that end in .svc or .cluster.local.
  noProxy: []
  # Certificate authorities to trust besides the public ones, as PEM: --set-file egress.caBundle=ca.pem
  caBundle: ""

# How GPUs from NVIDIA's device plugin are metered. See docs/gpus.md.
gpus:
  # The dcgm-exporter of a pod's own node, such as http://$(NODE_IP):9400/metrics.
  # Where NVIDIA's GPU Operator is installed, the default is its Service.
  exporterUrl: ""
  # Reads NVML instead. Each sidecar can then use every GPU on its node, other tenants' included.
  exposeAll: false

operator:
  # One replica holds the Lease; the others wait for it.
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 1Gi}

ledger:
  # The name of a Secret whose entry `uri` is a PostgreSQL URL. Empty keeps the ledger in SQLite on a volume.
  postgresSecret: ""
  # The room that PostgreSQL has, such as 200Gi. With it, the ledger forecasts the days that are left.
  postgresSize: ""
  # Moves older records to S3-compatible storage.
  archive:
    # s3://BUCKET/PREFIX
    url: ""
    # A Secret of AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, and AWS_REGION or AWS_ENDPOINT_URL.
    secret: ""
    afterDays: 7
  # With PostgreSQL only. SQLite has one.
  replicas: 2
  # Only if the Secret pratique-ledger-key is lost for good: the old public key, from a model's
  # status.ledger.publicKey. The new key then continues the records.
  lostKey: ""
  # Groups that may reach the ledger through the API server under their own names. They still need a token.
  # Set it where a gateway such as Rancher or Teleport does not pass service accounts' tokens on.
  proxyGroups: []
  volume:
    size: 20Gi
    # Empty takes the cluster's default class.
    storageClass: ""
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 2Gi}

# Runs the model-backed checks for every model. See docs/assessor.md.
assessor:
  enabled: true
  image:
    # Build the Dockerfile's target `assessor`. The defaults are image.repository with -assessor, and image.tag.
    repository: ""
    tag: ""
  replicas: 1
  # The share of its time that samples of production may take. The rest is kept for replayed prompts.
  budget: 0.5
  # Folders in place of the image's models, such as {claims: /models/nli}. An empty one turns a check off.
  models: {}
  # A volume to mount at /models, such as {persistentVolumeClaim: {claimName: models}}.
  modelsVolume: {}
  # Those that the toxicity model knows. An empty list stands for all.
  toxicityLanguages: [en]
  # It runs one thread for each CPU that it requests.
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 4Gi}
  nodeSelector: {}
  tolerations: []

# Adds the sidecar to pods that a ModelDeployment attaches to. See docs/attach.md.
# It sees only the pods of namespaces that are labelled pratique.dev/attach=enabled.
webhook:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 20m, memory: 128Mi}
    limits: {memory: 512Mi}

# Sidecars export a span for each answer. A change here restarts model pods.
tracing:
  # An OTLP/HTTP collector, such as http://phoenix.observability:6006. Empty exports nothing.
  endpoint: ""
  # A Secret in each model's namespace whose entry `headers` is like `authorization=Bearer%20KEY`.
  headersSecret: ""
  # Adds the masked text that the profile keeps.
  text: false

# The PodMonitor and the rules need the Prometheus Operator. `labels` are what Prometheus or Grafana selects by.
monitoring:
  podMonitor: {enabled: false, interval: 30s, labels: {}}
  rules: {enabled: false, labels: {}}
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}
