# How many web servers to run.
replicas: 1

# The text to serve. It cannot be empty.
message: Hello from Fitout

# Any image that holds busybox. This one exists only in the lab; elsewhere, try busybox:stable.
image: lab.invalid/busybox:1

auth:
  # The password of the user "admin" for the page at /admin/.
  password: change-me
