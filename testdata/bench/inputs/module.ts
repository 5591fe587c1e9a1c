// The benchmark repeats this text for esbuild, with a number in place of each __N__.
export enum Status__N__ { Draft, Placed = __N__ + 1, Shipped, Returned }

export interface Line__N__ { sku: string; quantity: number; cents?: number; tags?: string[] }

export class Basket__N__<Line extends Line__N__> {
  static readonly limit = 100 + __N__;
  #lines = new Map<string, Line>();
  status = Status__N__.Draft;

  constructor(private readonly owner: string, public discount: number = 0) {}

  add(line: Line): this {
    const known = this.#lines.get(line.sku);
    if (this.#lines.size >= Basket__N__.limit && !known) {
      throw new RangeError(`basket __N__ of ${this.owner} is full`);
    }
    this.#lines.set(line.sku, { ...line, quantity: (known?.quantity ?? 0) + line.quantity });
    return this;
  }

  get total(): number {
    let sum = 0;
    for (const { quantity, cents = 99 } of this.#lines.values()) sum += quantity * cents;
    return Math.round(sum * (1 - this.discount) ** 2);
  }

  async *checkOut(charge: (cents: number) => Promise<boolean>) {
    try {
      this.status = (await charge(this.total)) ? Status__N__.Placed : Status__N__.Draft;
      yield* [...this.#lines.keys()].filter((sku) => /^[a-z]+-__N__$/i.test(sku));
    } catch {
      this.status ||= Status__N__.Returned;
    }
  }
}

export function describe__N__({ status, ...rest }: Basket__N__<Line__N__>, verbose = false): string {
  switch (status) {
    case Status__N__.Draft:
      return verbose ? JSON.stringify(rest, null, 2) : "draft";
    case Status__N__.Placed:
    case Status__N__.Shipped:
      return ["on", "its", "way"].map((word, i) => (i === 0 ? word.toUpperCase() : word)).join(" ");
    default:
      return "returned" + "!".repeat(__N__ % 3);
  }
}
