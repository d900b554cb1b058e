package dense

import "strings"

// commonTopics are what people commonly want tools for. They are embedded with every catalogue, as rivals
// to its tools: a request that is plainly about one of them, and less like any tool, is not served.
const commonTopics = `
weather forecast, book flights and hotels, train and bus tickets, taxi rides, food delivery and restaurant reservations,
recipes and cooking, online shopping, parcel shipping and tracking, stock market trading, cryptocurrency wallet,
currency exchange, bank accounts and loans, tax filing, insurance claims, real estate listings,
job postings and recruiting, doctors and medicine, fitness and workouts, sports scores, news headlines,
movies and TV shows, play music, video editing, audio transcription, text to speech,
image generation and photo editing, translate languages, send SMS and make phone calls, post on social media, smart home lights and thermostat,
cars and vehicles, alarms and timers, video games, lessons and homework, math calculations,
legal contracts and signatures, slide presentations, printing and scanning, DNS and domain names, machine learning training,
advertising campaigns, surveys and forms, passwords, send email, calendar meetings,
team chat messages, issue tickets, git repositories and pull requests, CI builds, SQL databases,
spreadsheets, local files, shell commands, web browser automation, web search,
maps and directions, payments and invoices, accounting, CRM contacts and deals, monitoring and logs,
error tracking, kubernetes and containers, cloud servers, notes and wiki pages, charts and diagrams,
mobile apps`

func topicTexts() (texts []string) {
	for topic := range strings.SplitSeq(commonTopics, ",") {
		texts = append(texts, frame+strings.TrimSpace(topic))
	}
	return texts
}

// Topic is the query's likeness to the nearest of the common topics.
func (l *Likeness) Topic() float64 {
	nearest := float32(-1)
	for _, topic := range l.table.topics {
		nearest = max(nearest, l.cosines[l.table.rows[topic]][0])
	}
	return l.table.scale.text(float64(nearest))
}
