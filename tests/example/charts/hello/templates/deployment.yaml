apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "hello.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "hello.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "hello.selector" . | nindent 8 }}
      annotations:
        # Restarts the pods when a setting changes.
        checksum/settings: {{ list .Values.message .Values.auth | toJson | sha256sum }}
    spec:
      # As process 1, httpd ignores SIGTERM, and it has nothing to finish.
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: {{ .Values.image | quote }}
          command:
            - sh
            - -c
            - |
              printf '/admin:admin:%s\n' "$PASSWORD" >/tmp/httpd.conf
              exec httpd -f -p 8080 -h /www -c /tmp/httpd.conf
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef:
                  name: {{ .Release.Name }}
                  key: password
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /
              port: http
            periodSeconds: 1
          volumeMounts:
            - name: pages
              mountPath: /www
              readOnly: true
      volumes:
        - name: pages
          configMap:
            name: {{ .Release.Name }}
            items:
              - key: message
                path: index.html
              - key: message
                path: admin/index.html
