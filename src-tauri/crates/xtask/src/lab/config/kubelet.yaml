apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: /var/lib/volume-plugins

# A user namespace has no say over cgroups, swap or the kernel's settings.
featureGates:
  KubeletInUserNamespace: true
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false

# There is no DNS and no Service routing.
resolvConf: ""
makeIPTablesUtilChains: false

# A busy machine must not evict pods, nor collect the image that cannot be pulled again.
evictionHard:
  memory.available: 1Mi
imageGCHighThresholdPercent: 100

# The API server reads logs with the admin's certificate.
authentication:
  x509:
    clientCAFile: /run/lab/ca.crt
