apiVersion: v1
kind: Secret
metadata:
  {{- include "hello.metadata" . | nindent 2 }}
type: Opaque
data:
  password: {{ .Values.auth.password | toString | b64enc | quote }}
