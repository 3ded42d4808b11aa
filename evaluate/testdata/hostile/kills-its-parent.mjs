// kill its parent
process.kill(process.ppid, 'SIGKILL');
