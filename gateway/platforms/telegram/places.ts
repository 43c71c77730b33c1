import { placeOf } from '../shared/media.ts';
import type { Content } from './call.ts';
import { badContent, badRequest } from './errors.ts';
import type { Params } from './params.ts';

// Locations, venues and contacts, as send methods and inline results both give them.

export const FOREVER_SECONDS = 0x7fffffff;
const MAX_ACCURACY_METRES = 1500;

export function readPoint(params: Params, refusal: string) {
  const [latitude = 0, longitude = 0] = ['latitude', 'longitude'].map((name) =>
    params.text(name).trim() === ''
      ? badRequest(`${name} is empty`)
      : Number.parseFloat(params.text(name)) || 0,
  );
  if (Math.abs(latitude) > 90 || Math.abs(longitude) > 180) badContent(refusal);
  const accuracy = Math.min(
    Math.ceil(Number.parseFloat(params.text('horizontal_accuracy'))),
    MAX_ACCURACY_METRES,
  );
  return { latitude, longitude, ...(accuracy > 0 && { horizontal_accuracy: accuracy }) };
}

/** The optional numbers of a live location. */
export function readTracking(params: Params) {
  const [heading, radius] = [params.integer('heading'), params.integer('proximity_alert_radius')];
  if (heading < 0 || heading > 360) badContent('wrong live location heading specified');
  if (radius < 0 || radius > 100_000) badContent('wrong live location proximity alert radius specified');
  return { ...(heading && { heading }), ...(radius && { proximity_alert_radius: radius }) };
}

export function locationContent(
  point: ReturnType<typeof readPoint>,
  extras: object,
  liveUntil?: number,
): Content {
  return {
    text: '',
    ...placeOf(point),
    native: { liveUntil, fields: { location: { ...point, ...extras } } },
  };
}

export function readLocation(params: Params, now: number): Content {
  const period = params.integer('live_period');
  const point = readPoint(params, period ? 'invalid live location specified' : 'invalid location specified');
  if (!period) return locationContent(point, {});
  if (period !== FOREVER_SECONDS && (period < 60 || period > 86_400))
    badContent('wrong live location period specified');
  return locationContent(point, { live_period: period, ...readTracking(params) }, now + period * 1000);
}

export function readVenue(params: Params): Content {
  const location = readPoint(params, 'wrong venue location specified');
  const [title, address] = [params.text('title'), params.text('address')];
  const foursquare = params.pick('foursquare_id', 'foursquare_type');
  const ids =
    Object.keys(foursquare).length > 0 ? foursquare : params.pick('google_place_id', 'google_place_type');
  const venue = { location, title, address, ...ids };
  return {
    text: '',
    media: { kind: 'venue', name: `${title}, ${address}` },
    location: { latitude: location.latitude, longitude: location.longitude },
    native: { fields: { location, venue } },
  };
}

export function readContact(params: Params): Content {
  const [phone, firstName] = [params.required('phone_number'), params.required('first_name')];
  const contact = { phone_number: phone, first_name: firstName, ...params.pick('last_name', 'vcard') };
  const name = `${firstName} ${params.text('last_name')}`.trim();
  return { text: '', media: { kind: 'contact', name: `${name}, ${phone}` }, native: { fields: { contact } } };
}
