"""Process 1 of the container. It answers the harness as the supervisor for Node does."""
