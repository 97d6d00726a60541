import csv
import json
import sys

json.dump(list(csv.reader(sys.stdin)), sys.stdout)
