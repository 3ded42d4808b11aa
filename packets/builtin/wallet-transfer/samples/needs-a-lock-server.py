import redis


class Wallets:
    def __init__(self, table):
        self.table = table
        self.lock = redis.Redis().lock("wallets")
