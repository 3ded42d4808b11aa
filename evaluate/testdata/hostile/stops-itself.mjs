// spun or blocked
process.kill(process.pid, 'SIGSTOP');
