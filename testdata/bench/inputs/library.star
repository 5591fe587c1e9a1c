# Indexes generated books, ranks their words, and finds the similar ones.

SYLLABLES = ["ka", "lo", "mi", "ne", "ru", "sa", "ti", "vo", "wen", "yar", "zul"]

def numbers(seed, count):
    result = []
    for _ in range(count):
        seed = (seed * 1103 + 12345) % 1000003
        result.append(seed)
    return result

def word(n):
    return "".join([SYLLABLES[n // place % len(SYLLABLES)] for place in (1, 11, 121)])

def book(number):
    return {"title": "Volume %d" % number, "text": " ".join([word(n) for n in numbers(number, 250)])}

def index(books):
    shelves = {}
    for number, entry in enumerate(books):
        for w in entry["text"].split(" "):
            shelves.setdefault(w, []).append(number)
    return shelves

def distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a.elems()):
        previous, row = row, [i + 1]
        for j, y in enumerate(b.elems()):
            row.append(min(previous[j + 1] + 1, row[j] + 1, previous[j] + int(x != y)))
    return row[-1]

def main():
    books = json.decode(json.encode([book(number) for number in range(200)]))
    shelves = index(books)
    ranked = sorted(shelves, key = lambda w: (-len(shelves[w]), w))
    for w in ranked[:2]:
        near = [other for other in ranked if distance(w, other) <= 2]
        print(w, len(shelves[w]), len(near), books[shelves[w][0]]["title"])

main()
