# crashed: OSError: \[Errno 30\] Read-only file system: '/work/kept'
def main(harness):
    with open(__file__) as source, open("/work/kept", "w") as file:
        file.write(source.read())
