package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// nginxConfig proxies to upstream with one worker and keep-alive, and adds the fields that a router adds.
func nginxConfig(listen, upstream string) string {
	return fmt.Sprintf(`daemon off; worker_processes 1; pid nginx.pid; events {}
http {
  access_log off; keepalive_requests 100000000;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  upstream probe { server %s; keepalive 64; keepalive_requests 100000000; }
  server { listen %s; location / {
    proxy_pass http://probe; proxy_http_version 1.1; proxy_set_header Connection "";
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-For $remote_addr;
    proxy_set_header X-Forwarded-Proto $scheme;
    proxy_set_header X-Forwarded-Host $http_host;
    proxy_set_header Forwarded "host=$http_host;";
    proxy_set_header X-Fission-Function-Name wide;
    proxy_set_header X-Fission-Function-Namespace bench-xxxx-xxxxxxxx;
    proxy_set_header X-Fission-Function-Uid 00000000-0000-0000-0000-000000000000;
    proxy_set_header X-Fission-Function-Resourceversion 1000;
    proxy_set_header X-Fission-Full-Url $request_uri;
    proxy_set_header X-Lodge-Path $uri;
    proxy_set_header X-Request-Id $request_id;
    proxy_set_header X-Fission-Request-Id $request_id;
    add_header X-Request-Id $request_id;
    add_header X-Fission-Request-Id $request_id;
  } }
}`, upstream, listen)
}

// startNginx runs nginx on loopback, where its callers pass no Service and no pod's network.
func startNginx(ctx context.Context, upstream string) (url string, cpu cpuMeter, stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, nil, err
	}
	dir, err := os.MkdirTemp("", "bench-nginx")
	if err := errors.Join(err, free.Close()); err != nil {
		return "", nil, nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(nginxConfig(free.Addr().String(), upstream)), 0o600); err != nil {
		return "", nil, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	command := exec.CommandContext(ctx, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	command.Stderr = os.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) } // which ends its worker too
	stop = func() {
		cancel()
		_ = command.Wait()
		_ = os.RemoveAll(dir)
	}
	if err := command.Start(); err != nil {
		stop()
		return "", nil, nil, err
	}
	return "http://" + free.Addr().String(), childrenCPU(command.Process.Pid), stop, nil
}

// deployNginx puts nginx where a router stands: in a pod, behind a Service.
func (b *bench) deployNginx(ctx context.Context, namespace, upstream string) (url string, err error) {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: "nginx", Labels: map[string]string{"app": "nginx"}}
	config := &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"nginx.conf": nginxConfig("8080", upstream)}}
	pod := &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{
		SecurityContext: &corev1.PodSecurityContext{RunAsUser: new(int64(65532))},
		Containers: []corev1.Container{{
			Name: "nginx", Image: b.nginxImage, ImagePullPolicy: corev1.PullIfNotPresent,
			Command:      []string{"/usr/sbin/nginx", "-p", "/work", "-c", "/config/nginx.conf", "-e", "stderr"},
			VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/config"}, {Name: "work", MountPath: "/work"}},
		}},
		Volumes: []corev1.Volume{{Name: "work"}, {Name: "config", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}},
		}}},
	}}
	service := &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{
		Selector: meta.Labels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(8080)}},
	}}
	err = b.create(ctx, config, pod, service)
	return "http://" + net.JoinHostPort(service.Spec.ClusterIP, "80"), err
}
