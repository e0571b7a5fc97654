CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer TEXT NOT NULL,
    status TEXT NOT NULL,
    total REAL NOT NULL,
    placed_on TEXT NOT NULL,
    note TEXT
);

INSERT INTO orders (id, customer, status, total, placed_on) VALUES
    (1001, 'Alder Books', 'delivered', 42.50, '2026-10-02'),
    (1002, 'Birch Cafe', 'shipped', 118.00, '2026-10-09'),
    (1003, 'Cedar Cycles', 'pending', 640.25, '2026-10-15'),
    (1004, 'Alder Books', 'shipped', 19.99, '2026-10-21'),
    (1005, 'Dogwood Florist', 'cancelled', 75.00, '2026-11-01'),
    (1006, 'Elm Hardware', 'pending', 233.10, '2026-11-08'),
    (1007, 'Birch Cafe', 'shipped', 86.40, '2026-11-17'),
    (1008, 'Cedar Cycles', 'delivered', 1250.00, '2026-11-23');
