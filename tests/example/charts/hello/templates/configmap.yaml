apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "hello.metadata" . | nindent 2 }}
data:
  message: {{ required "message is required: set it to the text to serve" .Values.message | quote }}
