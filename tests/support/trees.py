"""Random SWC files with every kind of soma, and every way for a neurite to leave it."""

SOMA, ROOT = 1, -1
# The parent of each soma sample, counted from 0.
SOMAS = {
    "none": [],
    "one sample": [ROOT],
    "three points": [ROOT, 0, 0],
    "not quite three points": [ROOT, 0, 0],
    "two samples": [ROOT, 0],
    "a stack": [ROOT, 0, 1, 2, 3],
    "forked at the root": [ROOT, 0, 1, 0, 3],
    "forked further on": [ROOT, 0, 1, 2, 3, 2, 5],
}


class Tree:
    """Coordinates are eighths of a micrometre, which single precision holds exactly."""

    def __init__(self, rng, soma):
        self.rng = rng
        self.samples = []  # type, place, radius and parent
        if soma == "none":
            self.add(3, ROOT, 0, 2)
            for _ in range(rng.randint(1, 3)):
                self.add_branch(0, 3, 2)
            return
        for parent in SOMAS[soma]:
            self.add(SOMA, parent, 8, rng.randint(32, 72) / 8)
        hubs = list(range(len(self.samples)))
        if "three points" in soma:
            radius = self.samples[0][2]
            reach = radius if soma == "three points" else radius + 1
            for k, side in (1, -1), (2, 1):
                self.samples[k] = (SOMA, (0, side * reach, 0), radius, 0)
            hubs = [0]
        for hub in hubs + rng.choices(hubs, k=2):
            self.add_branch(hub, rng.choice([2, 3, 3, 4, 7]), rng.randint(0, 2))

    def add(self, kind, parent, reach, radius):
        origin = (0, 0, 0) if parent == ROOT else self.samples[parent][1]
        reach = 0 if parent == ROOT else 8 * reach
        offsets = (self.rng.choice([-1, 1]) * self.rng.randint(reach // 4, reach) for _ in origin)
        place = tuple(x + offset / 8 for x, offset in zip(origin, offsets, strict=True))
        self.samples.append((kind, place, radius, parent))
        return len(self.samples) - 1

    def add_branch(self, parent, kind, depth):
        """Depth first, which keeps clear of Import3d's defect at a fork of a first sample."""
        rng = self.rng
        for k in range(rng.choice([1, 1, 2, 3, 5])):
            # A sample on its parent's place makes a ring of membrane, or a section to be removed.
            stays = rng.random() < 0.15 and self.samples[parent][0] != SOMA and k != 1 and parent
            parent = self.add(kind, parent, 0 if stays and not k else 35, rng.randint(2, 14) / 8)
            if stays and k:
                parent = self.add(kind, parent, 0, rng.randint(2, 14) / 8)
        for _ in range(rng.choice([1, 2, 2, 3]) if depth else 0):
            self.add_branch(
                parent, kind if rng.random() < 0.8 else rng.choice([2, 3, 4]), depth - 1
            )

    def text(self):
        return "".join(
            f"{k + 1} {kind} {x} {y} {z} {radius} {parent + 1 or -1}\n"
            for k, (kind, (x, y, z), radius, parent) in enumerate(self.samples)
        )
