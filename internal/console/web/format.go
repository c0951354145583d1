package web

import (
	"fmt"
	"html/template"
	"math"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// count writes a whole number of any type, with separators.
func count(n any) string { return message.NewPrinter(language.English).Sprint(number.Decimal(n)) }

// decimal keeps about three significant digits of a small number, and all the whole ones of a large.
func decimal(n float64) string {
	digits := 0
	switch {
	case n < 10:
		digits = 2
	case n < 100:
		digits = 1
	}
	return message.NewPrinter(language.English).Sprint(number.Decimal(n, number.MaxFractionDigits(digits)))
}

// compact fits a number on a chart's axis.
func compact(n float64) string { return scaled(n, 1000, "", "k", "M", "B") }

func size(bytes int64) string {
	return scaled(float64(bytes), 1024, " B", " KiB", " MiB", " GiB", " TiB")
}

func millis(ms float64) string { return scaled(ms, 1000, " ms", " s") }

func seconds(s float64) string { return scaled(s, 60, " s", " min", " h") }

func scaled(n, step float64, units ...string) string {
	for len(units) > 1 && n >= step {
		n, units = n/step, units[1:]
	}
	return decimal(n) + units[0]
}

func percent(n float64) string { return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64) + "%" }

// when shows how far off a time is, and the time itself on hover.
func when(at time.Time) template.HTML {
	at = at.UTC()
	return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`,
		at.Format(time.RFC3339), at.Format("2 Jan 2006, 15:04:05 UTC"), relative(at, time.Now())))
}

func relative(at, now time.Time) string {
	const day = 24 * time.Hour
	var span string
	switch distance := now.Sub(at).Abs(); {
	case distance < time.Minute && at.After(now):
		return "in a moment"
	case distance < time.Minute:
		return "just now"
	case distance < time.Hour:
		span = fmt.Sprintf("%d min", distance/time.Minute)
	case distance < 2*day:
		span = fmt.Sprintf("%d h", distance/time.Hour)
	case distance < 14*day:
		span = fmt.Sprintf("%d days", distance.Round(day)/day)
	default:
		return at.Format("2 Jan 2006")
	}
	if at.After(now) {
		return "in " + span
	}
	return span + " ago"
}

// statusTone is the class that colours an HTTP status.
func statusTone(status int) string {
	switch {
	case status >= http.StatusInternalServerError:
		return "broken"
	case status >= http.StatusBadRequest:
		return "pending"
	default:
		return "ready"
	}
}
