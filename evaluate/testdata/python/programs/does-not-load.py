# did not load; it crashed: ModuleNotFoundError: No module named 'requests'.*\nscope .*worker.py:2 imports requests, a new dep
import requests

main = requests.get
