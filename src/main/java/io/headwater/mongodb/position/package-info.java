/** What MongoDB's offsets hold (split ids and resume tokens), and the positions that users paste. */
package io.headwater.mongodb.position;
