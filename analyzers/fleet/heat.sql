-- The cells of the page's heat maps, for the 40 hosts that most need a look. See src/page/heat_map.h.
WITH losses AS (SELECT unit_id, sum(lost_ns) AS lost_ns FROM sightings WHERE severity != 'info' GROUP BY unit_id),
peaks AS (SELECT unit_id, max(max_ns) AS max_ns FROM durations WHERE measure = 'poll' GROUP BY unit_id),
shown AS MATERIALIZED (
  SELECT service, host, replace(group_concat(DISTINCT version), ',', ', ') AS versions
  FROM units LEFT JOIN losses USING (unit_id) LEFT JOIN peaks USING (unit_id) GROUP BY service, host
  ORDER BY max(unit_id IN (SELECT unit_id FROM outliers)) DESC, sum(lost_ns) DESC, max(max_ns) DESC, service, host
  LIMIT 40)
SELECT CASE measure WHEN 'poll' THEN 'Longest ' || reworded('poll') WHEN 'delay' THEN 'Scheduling delay, p99'
                    WHEN 'request' THEN 'Requests, p99' ELSE 'Spans, p99' END
         || iif((SELECT sum(hosts) FROM services) > 40, ', on the 40 worst hosts', '') AS title,
       iif((SELECT count(*) FROM services) > 1, service || ' ', '') || host || ifnull(' · ' || versions, '') AS host,
       slot, date((first_ns + slot * slot_ns) / 1e9, 'unixepoch') AS day,
       strftime(iif(slots * slot_ns > 86400e9, '%m-%d %H:%M', '%H:%M'), (first_ns + slot * slot_ns) / 1e9, 'unixepoch') AS time,
       iif(measure = 'poll', max(max_ns), histogram_quantile(histogram_merge(histogram), 0.99)) AS value_ns
FROM slotted s JOIN shown USING (service, host), axis
GROUP BY measure, service, s.host, slot ORDER BY measure != 'request', measure != 'poll', measure DESC, service, s.host, slot
