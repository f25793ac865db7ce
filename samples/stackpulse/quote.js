// For Node to run. It spends its time in price().
const ROUNDS = 30000000;

function price(lines) {
  let amount = 0;
  for (let line = 0; line < lines; line++) amount = (amount * 31 + line) % 65521;
  return amount;
}

// The recorder loses samples while it loads Node.
setTimeout(() => console.log(price(ROUNDS)), 3000);
