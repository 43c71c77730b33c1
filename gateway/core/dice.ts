import type { Dice, Media } from './content.ts';

export const DICE_SIDES = new Map([
  ['🎲', 6],
  ['🎯', 6],
  ['🎳', 6],
  ['🏀', 5],
  ['⚽', 5],
  ['🎰', 64],
]);

/** The content of a throw, which is random unless its value is given. Undefined if the emoji is not one of the dice. */
export function throwDice(typed = '🎲', given?: number): { text: ''; dice: Dice; media: Media } | undefined {
  const emoji = typed.replaceAll('\uFE0F', '');
  const sides = DICE_SIDES.get(emoji);
  if (!sides || (given ?? 1) > sides) return undefined;
  const value = given ?? 1 + Math.floor(Math.random() * sides);
  return { text: '', dice: { emoji, value }, media: { kind: 'dice', name: `${emoji} ${value}` } };
}
