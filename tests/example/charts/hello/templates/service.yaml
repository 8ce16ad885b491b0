apiVersion: v1
kind: Service
metadata:
  {{- include "hello.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "hello.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 80
      targetPort: http
