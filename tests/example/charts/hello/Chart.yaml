apiVersion: v2
name: hello
description: A tiny web server that serves one message
type: application
version: 0.1.0
appVersion: "1"
