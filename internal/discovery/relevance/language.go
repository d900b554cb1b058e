package relevance

import (
	"strings"
	"sync"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// foreignWords are common in requests in other languages that use Latin letters, and are not English.
// A line is a language: Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish, Indonesian, Swedish.
const foreignWords = `
el la los las un una unos del al de en para por con que mi mis este esta todos todas y crear crea buscar busca enviar envia mostrar muestra listar eliminar borrar obtener leer abrir actualizar agregar ejecutar hacer nuevo nueva archivo correo
um uma uns dos das da na nos nas em meu meus minha criar crie excluir apagar obter ler atualizar adicionar executar novo nova arquivo
le les une des du dans pour avec sur mon mes ma ce cette tous toutes et au aux creer chercher rechercher envoyer afficher lister supprimer obtenir lire ouvrir ajouter modifier nouveau nouvelle fichier
il lo gli uno della delle dei degli nel nella sul di mio miei questo tutti creare cerca cercare invia inviare mostra elenca elimina leggi apri aggiungi aggiorna nuovo nuova
der das den dem ein eine einen einem einer und mit fur von zu zum zur im auf aus nach mein meine meinen alle ich ist wie erstellen erstelle suchen suche senden sende anzeigen zeige auflisten loschen losche abrufen lesen offnen hinzufugen aktualisieren neue neuen neues datei
het een van voor naar mijn maak maken zoek zoeken stuur verstuur toon verwijder verwijderen nieuwe bestand
sie dla moje wszystkie utworz wyslij znajdz pokaz usun nowy nowa plik
bir icin ile olustur gonder goster listele sil yeni dosya
yang dan untuk dengan ke dari saya buat kirim cari tampilkan hapus baru
och att ett av min mina skapa skicka sok visa`

var isForeignWord = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(foreignWords) {
		set[word] = true
	}
	return set
})

// isForeign reports whether a request is in another language than English and the tools' own.
// Names and quotations are foreign in English requests too, so it weighs signs of each.
func isForeign(text string, tools *catalog.Snapshot) bool {
	var foreign, english, unknown, known float64
	for field := range strings.FieldsSeq(text) {
		marked := strings.ContainsFunc(field, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
		for _, word := range rank.Words(field) {
			if !strings.ContainsFunc(word, unicode.IsLetter) {
				continue
			}
			switch script := strings.ContainsFunc(word, isOtherScript); {
			case script || isForeignWord()[word] || marked && !strings.ContainsFunc(field, unicode.IsUpper):
				foreign++
			case len(word) > 1 && (rank.IsFiller(word) || rank.IsVerb(word)):
				english++
			}
			if tools.Keywords().Knows(word) && !rank.IsFiller(word) && len(word) > 1 {
				known++
			} else if !rank.IsFiller(word) && !rank.IsVerb(word) {
				unknown++
			}
		}
	}
	opening := rank.Words(text)
	if len(opening) > 0 && rank.IsVerb(opening[0]) && english > 1 {
		return false // translate this to English: …
	}
	return foreign > english && unknown >= known && unknown > 0
}

func isOtherScript(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) }
